package publishcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/lint"
)

func newLintCmd(a *app.App) *cobra.Command {
	var opts lint.Options
	var strict bool
	cmd := &cobra.Command{
		Use:        "lint [DIR]",
		Short:      "Check a skill, or every skill under a folder",
		SuggestFor: []string{"check", "validate"},
		Long: `Check a skill, or every skill under a folder: the format's rules, links, secrets,
hidden characters, what runs on load and what is left out. Exits 3 on an error.`,
		Example: "  shelf lint skills/release-notes\n  shelf lint --fix --dry-run",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := cmdutil.RefuseAddress(cmd, dir); err != nil {
				return err
			}

			report, err := lint.Run(dir, opts)
			if err != nil {
				return err
			}
			if err := a.Print(report, func(p *app.Page) { renderLint(p, report, opts.DryRun) }); err != nil {
				return err
			}

			if report.Errors > 0 {
				return fault.Check(fault.Lint, "lint found %s", text.Count(report.Errors, "error"))
			}
			if strict && report.Warnings > 0 {
				return fault.Check(fault.Lint, "lint found %s, and --strict allows none", text.Count(report.Warnings, "warning"))
			}
			return nil
		},
	}

	cmd.Flags().BoolVar(&opts.Fix, "fix", false, "mend the encoding, leading blank lines, quoting and file name of SKILL.md")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "list what --fix would do, and change nothing")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 3 on warnings too")
	return cmd
}

func renderLint(p *app.Page, report *lint.Report, dryRun bool) {
	row := func(f lint.Finding, color app.Style, label string) {
		p.Styled(app.Bold, text.Line(f.Place())+": ")
		p.Styled(color, label+": ")
		p.Styled(app.Plain, text.Line(f.Message))
		p.Styled(app.Dim, fmt.Sprintf(" [%s]", f.Code))
		p.Line("")
	}

	done := "fixed"
	if dryRun {
		done = "would fix"
	}

	for _, fix := range report.Fixes {
		row(fix, app.Green, done)
	}

	colors := map[lint.Level]app.Style{lint.Error: app.Red, lint.Warning: app.Yellow, lint.Note: app.Dim}
	fixable := 0
	for _, finding := range report.Findings {
		row(finding, colors[finding.Level], string(finding.Level))
		if finding.Fixable {
			fixable++
		}
	}

	checked := text.Count(report.Skills, "skill")
	if report.Sets > 0 {
		checked += " and " + text.Count(report.Sets, "set")
	}

	p.Line("Checked %s: %s, %s, %s", checked,
		text.Count(report.Errors, "error"), text.Count(report.Warnings, "warning"), text.Count(report.Notes, "note"))
	if fixable > 0 && !dryRun {
		p.Line("--fix can mend %d of them", fixable)
	}
}
