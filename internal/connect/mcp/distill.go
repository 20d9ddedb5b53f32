package mcp

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"context"
	"errors"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
)

const distillDescription = "Check and install a skill folder that you wrote from this chat; load shelf for the guide."

type distillInput struct {
	Folder       string `json:"folder"`
	Conversation string `json:"conversation,omitempty"`
	Apply        bool   `json:"apply,omitempty"`
	Force        bool   `json:"force,omitempty"`
}

func (s *server) addDistillTool(host *sdk.Server) {
	sdk.AddTool(host, &sdk.Tool{Name: "distill", Description: distillDescription},
		func(ctx context.Context, _ *sdk.CallToolRequest, in distillInput) (*sdk.CallToolResult, any, error) {
			return resultOf(s.distill(ctx, in)), nil, nil
		})
}

func (s *server) distill(ctx context.Context, in distillInput) (reply, error) {
	if !filepath.IsAbs(in.Folder) {
		in.Folder = filepath.Join(s.project.Root(), in.Folder)
	}

	answer, err := distill.ReadAnswer(in.Folder)
	if err != nil {
		return reply{}, err
	}

	conversation, err := s.findConversation(ctx, answer, in.Conversation)
	if err != nil {
		return reply{}, err
	}

	job, err := distill.New(ctx, s.project, conversation, distill.Options{Force: in.Force})
	if err != nil {
		return reply{}, err
	}

	result, err := job.Answer(answer)
	if err != nil {
		return reply{}, err
	}
	if err := job.Save(ctx, result, distill.SaveOptions{Apply: in.Apply, Install: true}); err != nil {
		return reply{}, err
	}

	report := describeDistilled(result)
	if result.Refused {
		return reply{}, errors.New(report)
	}
	return reply{text: report}, nil
}

func (s *server) findConversation(ctx context.Context, answer distill.Answer, id string) (*transcript.Conversation, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	found, err := locate.Find(ctx, locate.Search{Project: s.project.Root(), Home: dirs.User, Cache: dirs.Cache})
	if err != nil {
		return nil, err
	}

	// Unreadable files are not reported here, because the reply names the conversation that was used.
	kept := distill.Conversations{Files: found.Files, Warn: func(error) {}}
	if id == "" {
		return kept.Behind(answer, distill.PinOf(s.project.Root(), dirs)), nil
	}
	if c := kept.WithID(id); c != nil {
		return c, nil
	}
	return nil, fault.New(fault.NoConversation, "this project has no conversation %q", id).WithHint("leave out conversation")
}

func describeDistilled(r *distill.Result) string {
	var lines []string
	for _, problem := range r.Problems {
		lines = append(lines, "problem: "+problem.String())
	}

	for _, warning := range r.Warnings {
		lines = append(lines, "warning: "+warning.String())
	}

	for _, dropped := range r.Dropped {
		lines = append(lines, "left out "+text.Line(dropped.String()))
	}

	if r.Conversation != "" {
		lines = append(lines, "Compared with the conversation "+text.Inert(r.Conversation, 200)+".")
	}

	switch {
	case r.Refused:
		lines = append(lines, "Nothing was written. Mend the problems, and call this again.")
	case r.Outcome == distill.None:
		lines = append(lines, "Nothing was written: "+r.Reason+".")
	case r.Outcome == distill.Edit && !r.Written:
		lines = append(lines, r.Diff, "Nothing was written. Show the user this diff, and once they agree, call this again with apply.")
	case r.Outcome == distill.Edit:
		lines = append(lines, "Edited "+r.Path+".")
	default:
		lines = append(lines, "Installed "+r.Name+" from "+r.Path+". Show the user its rules.")
	}

	if r.Written && len(r.Problems) == 0 {
		lines = append(lines, r.Checked())
	}
	return strings.Join(lines, "\n")
}
