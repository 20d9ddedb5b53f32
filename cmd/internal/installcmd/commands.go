// Package installcmd holds the commands that add, update and inspect a project's skills.
package installcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// Commands returns the Install group, in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		newInitCmd(a),
		newAddCmd(a),
		newInstallCmd(a),
		newUpdateCmd(a),
		newRemoveCmd(a),
		newListCmd(a),
		newOutdatedCmd(a),
		newWhyCmd(a),
		newDiffCmd(a),
		newInfoCmd(a),
		newCacheCmd(a),
		newImportCmd(a),
	}
}
