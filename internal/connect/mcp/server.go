// Package mcp serves a project's skills, memories and notes over the Model Context Protocol.
//
// Start with [Serve]. What a client puts in context is the same few tool
// definitions however many skills there are. Every request reads the disk, so
// edits show at once, no other file is ever served, and every write is guarded.
package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/memory/recall"
	"github.com/shelf-skills/shelf/resolver"
)

const instructions = "This project has skills that are not listed. Before a specialised task, search for one, then load it."

type server struct {
	project *resolver.Project
	index   *index.Index // what is listed and written
	visible *index.Index // what is searched and read: the user's shelved skills too
	recall  *recall.Store
}

// Serve answers on stdin and stdout until the client hangs up. The tools
// also find the shelved skills of own, the user's index, which may be nil.
func Serve(ctx context.Context, project *resolver.Project, ix, own *index.Index, version string) error {
	store, err := recall.Open(project.Root())
	if err != nil {
		return err
	}

	s := &server{project, ix, ix.WithShelvedOf(own), store}
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}}
	capabilities.AddExtension("io.modelcontextprotocol/skills", nil)
	host := sdk.NewServer(&sdk.Implementation{Name: "shelf", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: capabilities})
	s.addSkillTools(host)
	s.addWriteTool(host)
	s.addDistillTool(host)
	s.addResources(host)
	if err := errors.Join(
		sdk.AddReceivingCustomMethod(host, "skills/list", s.listSkills),
		sdk.AddReceivingCustomMethod(host, "skills/get", s.getSkill),
	); err != nil {
		return err
	}
	return host.Run(ctx, &sdk.StdioTransport{})
}
