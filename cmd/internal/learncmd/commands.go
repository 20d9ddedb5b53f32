// Package learncmd holds the commands that turn conversations into skills and memories.
package learncmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
)

// Commands returns the Learn group, in the order of the help.
func Commands(a *app.App) []*cobra.Command {
	return []*cobra.Command{
		newDistillCmd(a),
		newDreamCmd(a),
		newReviewCmd(a),
		newEvalCmd(a),
	}
}
