// Package contextcmd holds the commands that decide what an agent sees.
package contextcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// Commands returns the Context group, in the order of the help.
// The MCP server calls version to learn shelf's version.
func Commands(a *app.App, version func() string) []*cobra.Command {
	return []*cobra.Command{
		newIndexCmd(a),
		newLoadCmd(a),
		newSearchCmd(a),
		newAuditCmd(a),
		newViewCmd(a),
		newShelveCmd(a),
		newUnshelveCmd(a),
		newEditCmd(a),
		newSetupCmd(a),
		newMCPCmd(a, version),
		newHookCmd(a),
	}
}
