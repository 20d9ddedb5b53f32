package contextcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/connect/setup"
)

func newSetupCmd(a *app.App) *cobra.Command {
	var opts setup.Options
	cmd := &cobra.Command{
		Use:               "setup " + strings.Join(setup.Agents(), "|"),
		Short:             "Connect an agent to this project's skills",
		Example:           "  shelf setup claude-code\n  shelf setup codex --dry-run",
		ValidArgsFunction: complete.Args(a, complete.OneOf(setup.Agents()...)),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			report, err := setup.Run(cmd.Context(), project, args[0], opts)
			if err != nil {
				return err
			}

			a.WarnAll(report.Warnings)

			return a.Print(report, func(p *app.Page) {
				for _, change := range report.Changes {
					p.Patch(change.Diff)
				}
				switch files := text.Count(len(report.Changes), "file"); {
				case len(report.Changes) == 0:
					p.Line("Nothing to change.")
				case opts.DryRun:
					p.Line("Would change %s.", files)
				default:
					p.Line("Changed %s. Restart the agent to use the new settings.", files)
				}
			})
		},
	}

	cmd.Flags().BoolVar(&opts.Remove, "remove", false, "take out what setup added")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show the changes without making them")
	cmdutil.ChangesProject(cmd)

	return cmd
}
