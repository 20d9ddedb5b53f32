package mcp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

const writeDescription = "Save memory:NAME, note:NAME or an own skill. To change one, pass load's hash; text replaces old, or all."

type writeInput struct {
	Name   string `json:"name"`
	Text   string `json:"text"`
	IfHash string `json:"if_hash,omitempty"`
	Path   string `json:"path,omitempty"`
	Old    string `json:"old,omitempty"`
}

func (s *server) addWriteTool(host *sdk.Server) {
	sdk.AddTool(host, &sdk.Tool{Name: "write", Description: writeDescription},
		func(ctx context.Context, req *sdk.CallToolRequest, in writeInput) (*sdk.CallToolResult, any, error) {
			return resultOf(s.write(ctx, clientName(req), in)), nil, nil
		})
}

func clientName(req *sdk.CallToolRequest) string {
	if params := req.Session.InitializeParams(); params != nil && params.ClientInfo != nil && params.ClientInfo.Name != "" {
		return text.Inert(params.ClientInfo.Name, 100)
	}
	return "an MCP client"
}

// write replaces a file only if given its hash, so a client cannot overwrite
// what it has not read.
func (s *server) write(ctx context.Context, author string, in writeInput) (reply, error) {
	written, err := s.recall.Write(ctx, s.index, recall.Edit{
		Name: in.Name, File: in.Path, Text: []byte(in.Text), Old: in.Old, IfHash: cmp.Or(in.IfHash, history.Absent), Author: author,
	})
	if stale, ok := errors.AsType[*history.StaleError](err); ok {
		if stale.Hash == history.Absent {
			return reply{}, fault.New(fault.Stale, "%s does not exist", stale.Path).WithHint("leave out if_hash to create it")
		}

		current, _ := part(text.Decode(stale.Current), cmp.Or(in.Path, skillFile), 0) // offset 0 is always valid
		return reply{}, fault.New(fault.Stale, "Not written: if_hash is missing or stale. %s now holds:\n%s", stale.Path, current).
			WithHint("Make the change again on that text, with if_hash %s", stale.Hash)
	}
	return reply{strings.Join(append([]string{"Wrote " + text.Line(written.Path)}, written.Warnings...), "\nwarning: "), written.Hash}, err
}
