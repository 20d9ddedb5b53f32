package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newDiffCmd(a *app) *cobra.Command {
	var opts resolver.DiffOptions
	cmd := &cobra.Command{
		Use:   "diff [NAME[@VERSION]...]",
		Short: "Show your edits, or what another version changes",
		Example: `  shelf diff                        # your edits, as a patch for git apply
  shelf diff release-notes@latest   # the locked version against the newest
  shelf diff 'planning#main'        # against a git branch, tag or commit`,
		ValidArgsFunction: a.completeMany(a.offerSkills),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			project, err := a.project()
			if err != nil {
				return err
			}

			diffs, err := project.Diff(ctx, args, opts)
			if err != nil {
				return err
			}

			a.warnLostEdits(project)
			for _, diff := range diffs {
				if len(diff.LeftOut) > 0 && !a.json {
					a.note("%s also has %s, which the patch leaves out", diff.Path, text.Some(diff.LeftOut, 10))
				}
			}

			if len(diffs) == 0 && a.interactive() {
				a.note("No differences.")
			}

			result := struct {
				Skills []resolver.Diff `json:"skills"`
			}{diffs}
			return a.print(result, func(p *page) { printDiffs(p, diffs) })
		},
	}

	cmd.Flags().StringVar(&opts.To, "to", "", "compare the lock with `VERSION`: a range, latest or a git ref")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	a.globalFlag(cmd)
	a.networkFlags(cmd)
	return cmd
}

func printDiffs(p *page, diffs []resolver.Diff) {
	for _, diff := range diffs {
		if diff.To != "" { // git apply passes over such a line
			p.styled(yellow, text.Line("# "+diff.Name+" "+diff.From+" -> "+diff.To))
			p.line("")
		}
		for _, file := range diff.Files {
			if p.terminal && file.Binary {
				p.styled(bold, text.Line("Binary file "+diff.Path+"/"+file.Path+" "+file.Status))
				p.line("")
			} else {
				p.patch(file.Patch)
			}
		}
	}
}

// patch writes one file's unified diff: exactly to a pipe, coloured and disarmed to a terminal.
func (p *page) patch(patch string) {
	if !p.terminal {
		p.content([]byte(patch))
		return
	}

	inHeader := true
	for line := range strings.Lines(text.LF(patch)) {
		color := plain
		switch {
		case line[0] == '@':
			color, inHeader = dim, false
		case inHeader:
			color = bold
		case line[0] == '+':
			color = green
		case line[0] == '-':
			color = red
		}

		p.styled(color, strings.TrimSuffix(line, "\n"))
		p.line("")
	}
}
