package installcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

func newDiffCmd(a *app.App) *cobra.Command {
	var opts resolver.DiffOptions
	var send resolver.SendOptions
	var checkout string
	cmd := &cobra.Command{
		Use:   "diff [NAME[@VERSION]...]",
		Short: "Show your edits, or what another version changes",
		Example: `  shelf diff                        # your edits, as a patch for git apply
  shelf diff release-notes@latest   # the locked version against the newest
  shelf diff 'planning#main'        # against a git branch, tag or commit
  shelf diff planning --apply ../skills   # carry your edits to its source`,
		ValidArgsFunction: complete.Many(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()

			if cmd.Flags().Changed("apply") {
				if opts.To != "" {
					return fault.Usage("--apply carries your edits, so it cannot go with --to")
				}

				send.Offline = opts.Offline
				return applyEdits(ctx, a, args, checkout, send)
			}
			if send.Merge || send.DryRun {
				return fault.Usage("--merge and --dry-run go with --apply CHECKOUT")
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			diffs, err := project.Diff(ctx, args, opts)
			if err != nil {
				return err
			}

			warnLostEdits(a, project)
			for _, diff := range diffs {
				if len(diff.LeftOut) > 0 && !a.JSON {
					a.Note("%s also has %s, which the patch leaves out", diff.Path, text.Some(diff.LeftOut, 10))
				}
			}

			if !a.JSON {
				noteSources(a, diffs)
			}
			if len(diffs) == 0 && a.Interactive() {
				a.Note("No differences.")
			}

			result := struct {
				Skills []resolver.Diff `json:"skills"`
			}{diffs}
			return a.Print(result, func(p *app.Page) { printDiffs(p, diffs) })
		},
	}

	cmd.Flags().StringVar(&opts.To, "to", "", "compare the lock with `VERSION`: a range, latest or a git ref")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	cmd.Flags().StringVar(&checkout, "apply", "", "merge your edits into the skill's folder in `CHECKOUT`, a checkout of its source")
	cmd.Flags().BoolVar(&send.Merge, "merge", false, "with --apply, write conflict markers where your edits conflict")
	cmd.Flags().BoolVar(&send.DryRun, "dry-run", false, "with --apply, say what would change, and write nothing")
	_ = cmd.MarkFlagDirname("apply") // fails only for an unknown flag
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func printDiffs(p *app.Page, diffs []resolver.Diff) {
	for _, diff := range diffs {
		if diff.To != "" { // git apply passes over such a line
			p.Styled(app.Yellow, text.Line("# "+diff.Name+" "+diff.From+" -> "+diff.To))
			p.Line("")
		}
		for _, gain := range skill.Summarize(diff.Gained) {
			p.Styled(app.Yellow, "# "+text.Line(diff.Name)+" gains "+gain)
			p.Line("")
		}

		for _, file := range diff.Files {
			if p.Terminal && file.Binary {
				p.Styled(app.Bold, text.Line("Binary file "+diff.Path+"/"+file.Path+" "+file.Status))
				p.Line("")
			} else {
				p.Patch(file.Patch)
			}
		}
	}
}
