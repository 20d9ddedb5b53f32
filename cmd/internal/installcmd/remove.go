package installcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/resolver"
)

func newRemoveCmd(a *app.App) *cobra.Command {
	var opts resolver.ChangeOptions
	cmd := &cobra.Command{
		Use:               "remove NAME...",
		Short:             "Remove skills, and what only they required",
		SuggestFor:        []string{"rm", "uninstall", "delete"},
		Example:           "  shelf remove release-notes",
		ValidArgsFunction: complete.Many(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			return changes.Run(a, cmd, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				return project.Remove(ctx, args, opts)
			})
		},
	}

	changes.Flags(a, cmd, &opts)
	cmdutil.ChangesProject(cmd)

	return cmd
}
