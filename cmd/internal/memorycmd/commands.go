// Package memorycmd holds the commands that keep memories, task notes and their history.
package memorycmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// Commands returns the Memory group, in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		newMemoryCmd(a),
		newNotesCmd(a),
		newHistoryCmd(a),
		newRollbackCmd(a),
	}
}
