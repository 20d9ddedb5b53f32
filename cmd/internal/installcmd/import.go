package installcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newImportCmd(a *app.App) *cobra.Command {
	var opts resolver.ImportOptions
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Adopt the skills that are here already",
		Long: `Put the skills in agents' folders, and those in skills-lock.json, into shelf.toml
and shelf.lock. No skill's bytes change.

A skill with a recorded source is locked to it; if its folder differs, the folder
is kept and counts as edited, unless it is only older. Any other skill is adopted
where it is.`,
		Example: `  shelf import --dry-run
  shelf import --global`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()
			project, err := a.Project()
			if err != nil {
				return err
			}

			report, err := project.Import(ctx, opts)
			if err != nil {
				return err
			}

			a.WarnAll(report.Warnings)

			if err := a.Print(report, func(p *app.Page) { printImport(a, p, report) }); err != nil {
				return err
			}
			if len(report.Failures) == 0 {
				return nil
			}

			return fault.New(fault.ImportIncomplete, "the import is not complete:\n%s", strings.Join(report.Failures, "\n")).
				WithHint("once that is settled, run the same import again")
		},
	}

	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	cmdutil.HiddenTextFlag(cmd, &opts.AllowHiddenText)
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	cmdutil.ChangesProject(cmd)

	return cmd
}

func printImport(a *app.App, p *app.Page, report *resolver.ImportReport) {
	states := map[resolver.ImportState]string{
		resolver.ImportSame:      "same as",
		resolver.ImportInstalled: "installed from",
		resolver.ImportInPlace:   "adopted in place at",
		resolver.ImportOlder:     "an older version, never edited, of",
		resolver.ImportEdited:    "your edited copy of",
		resolver.ImportDiffers:   "an older or edited copy of",
	}

	differing := 0
	for _, skill := range report.Skills {
		p.Styled(app.Green, "+ ")
		p.Line("%s", text.Line(skill.Name+": "+states[skill.State]+" "+skill.Source))
		if skill.State == resolver.ImportOlder {
			p.Line("    kept for now; the next install or update replaces %s", text.Line(text.Some(skill.Differs, 5)))
		} else if len(skill.Differs) > 0 {
			differing++
			p.Line("    kept as it is; it differs in %s", text.Line(text.Some(skill.Differs, 5)))
		}
	}

	switch count := text.Count(len(report.Skills), "skill"); {
	case len(report.Skills) == 0:
		p.Line("Nothing to import")
	case report.DryRun:
		p.Line("Dry run, nothing written: %s to import", count)
	default:
		p.Line("Imported %s", count)
	}

	if differing > 0 {
		p.Line("%s", a.Scoped("What differs counts as a local edit: shelf diff NAME shows it, and shelf update --force NAME takes the source's version"))
	}
}
