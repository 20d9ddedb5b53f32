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
			projects, err := a.Projects()
			if err != nil {
				return err
			}

			names, err := namesByProject(cmd.Context(), projects, args)
			if err != nil {
				return err
			}

			opts.Approver = changes.Approver(a, yes)
			return changes.RunInAll(a, cmd, projects, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				own := names[project.Root()]
				if len(args) > 0 && len(own) == 0 {
					return nil, nil
				}

				report, err := project.Update(ctx, own, opts)
				changes.OmitAccepted(opts.Approver, report)
				return report, err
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
