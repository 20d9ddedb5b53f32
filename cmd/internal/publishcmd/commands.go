// Package publishcmd holds the commands that write, publish and serve skills.
package publishcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// Commands returns the Publish group, in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		newNewCmd(a),
		newLintCmd(a),
		newPublishCmd(a),
		newPackCmd(a),
		newYankCmd(a),
		newDeprecateCmd(a),
		newLoginCmd(a),
		newLogoutCmd(a),
		newKeygenCmd(a),
		newServeCmd(a),
		newTokenCmd(a),
	}
}
