package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newImportCmd(a *app) *cobra.Command {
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
			ctx, stop := interruptible(cmd)
			defer stop()
			project, err := a.project()
			if err != nil {
				return err
			}

			report, err := project.Import(ctx, opts)
			if err != nil {
				return err
			}

			for _, warning := range report.Warnings {
				a.warn("%s", warning)
			}

			if err := a.print(report, func(p *page) { a.printImport(p, report) }); err != nil || len(report.Failures) == 0 {
				return err
			}

			return fault.New(fault.ImportIncomplete, "the import is not complete:\n%s", strings.Join(report.Failures, "\n")).
				WithHint("once that is settled, run the same import again")
		},
	}

	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	hiddenTextFlag(cmd, &opts.AllowHiddenText)
	a.globalFlag(cmd)
	a.networkFlags(cmd)
	return cmd
}

func (a *app) printImport(p *page, report *resolver.ImportReport) {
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
		p.styled(green, "+ ")
		p.line("%s", text.Line(skill.Name+": "+states[skill.State]+" "+skill.Source))
		if skill.State == resolver.ImportOlder {
			p.line("    kept for now; the next install or update replaces %s", text.Line(text.Some(skill.Differs, 5)))
		} else if len(skill.Differs) > 0 {
			differing++
			p.line("    kept as it is; it differs in %s", text.Line(text.Some(skill.Differs, 5)))
		}
	}

	switch count := text.Count(len(report.Skills), "skill"); {
	case len(report.Skills) == 0:
		p.line("Nothing to import")
	case report.DryRun:
		p.line("Dry run, nothing written: %s to import", count)
	default:
		p.line("Imported %s", count)
	}

	if differing > 0 {
		p.line("%s", a.scoped("What differs counts as a local edit: shelf diff NAME shows it, and shelf update --force NAME takes the source's version"))
	}
}
