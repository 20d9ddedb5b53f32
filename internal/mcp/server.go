// Package mcp serves a project's skills over the Model Context Protocol.
//
// Start with [Serve]. What a client puts in context is the same few tool
// definitions however many skills there are. Every request reads the disk, so
// edits show at once, and nothing outside a skill's folder is ever served.
package mcp

import (
	"context"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/resolver"
)

const instructions = "This project has skills that are not listed. Before a specialised task, search for one, then load it."

type server struct {
	project *resolver.Project
	index   *index.Index
}

// Serve answers on stdin and stdout until the client hangs up.
func Serve(ctx context.Context, project *resolver.Project, ix *index.Index, version string) error {
	s := &server{project, ix}
	capabilities := &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}}
	capabilities.AddExtension("io.modelcontextprotocol/skills", nil)
	host := sdk.NewServer(&sdk.Implementation{Name: "shelf", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: capabilities})
	s.addSkillTools(host)
	s.addResources(host)
	if err := errors.Join(
		sdk.AddReceivingCustomMethod(host, "skills/list", s.listSkills),
		sdk.AddReceivingCustomMethod(host, "skills/get", s.getSkill),
	); err != nil {
		return err
	}
	return host.Run(ctx, &sdk.StdioTransport{})
}
