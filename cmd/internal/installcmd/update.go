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

func newUpdateCmd(a *app.App) *cobra.Command {
	var opts resolver.UpdateOptions
	var yes bool
	cmd := &cobra.Command{
		Use:        "update [NAME...]",
		Short:      "Move skills to the newest versions in range, keeping your edits",
		SuggestFor: []string{"upgrade"},
		Example: `  shelf update
  shelf update release-notes --merge`,
		ValidArgsFunction: complete.Many(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Approver = changes.Approver(a, yes)
			return changes.Run(a, cmd, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				return project.Update(ctx, args, opts)
			})
		},
	}

	cmd.Flags().BoolVar(&opts.Merge, "merge", false, "write conflict markers where your edits conflict")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, changes.YesUsage)
	changes.Flags(a, cmd, &opts.ChangeOptions)
	cmd.MarkFlagsMutuallyExclusive("merge", "force")
	cmdutil.ChangesProject(cmd)

	return cmd
}
