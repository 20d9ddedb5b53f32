package installcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newInstallCmd(a *app.App) *cobra.Command {
	var opts resolver.InstallOptions
	var check bool
	cmd := &cobra.Command{
		Use:        "install",
		Short:      "Install this project's skills, as locked",
		SuggestFor: []string{"i", "sync", "ci"},
		Example: `  shelf install
  shelf install --frozen   # in CI: fail if the lock is out of date`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return fault.Usage("shelf install installs what shelf.toml lists, and takes no source").
				WithHint("to add a skill: shelf add %s", text.ShellWord(args[0]))
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			projects, err := a.Projects()
			if err != nil {
				return err
			}

			return changes.RunInAll(a, cmd, projects, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				if check {
					return project.Check(ctx)
				}
				return project.Install(ctx, opts)
			})
		},
	}

	cmd.Flags().BoolVar(&opts.Frozen, "frozen", false, "exit 3 unless the lock matches the manifest, and never write it")
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; exit 3 on a stale lock, an edit or a missing skill")
	cmd.Flags().BoolVar(&opts.Merge, "merge", false, "write conflict markers where your edits conflict")
	changes.Flags(a, cmd, &opts.ChangeOptions)
	cmd.MarkFlagsMutuallyExclusive("check", "merge", "force")
	cmdutil.ChangesProject(cmd)

	return cmd
}
