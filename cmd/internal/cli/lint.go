package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/lint"
)

func newLintCmd(a *app) *cobra.Command {
	var opts lint.Options
	var strict bool
	cmd := &cobra.Command{
		Use:        "lint [DIR]",
		Short:      "Check a skill, or every skill under a folder",
		SuggestFor: []string{"check", "validate"},
		Long: `Check a skill, or every skill under a folder: the format's rules, links, secrets,
hidden characters, what runs on load and what is left out. Exits 3 on an error.`,
		Example: "  shelf lint skills/release-notes\n  shelf lint --fix --dry-run",
		RunE: func(_ *cobra.Command, args []string) error {
			report, err := lint.Run(append(args, ".")[0], opts)
			if err != nil {
				return err
			}
			if err := a.print(report, func(p *page) { renderLint(p, report, opts.DryRun) }); err != nil {
				return err
			}

			if report.Errors > 0 {
				return fault.Check(fault.Lint, "lint found %s", text.Count(report.Errors, "error"))
			} else if strict && report.Warnings > 0 {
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

func renderLint(p *page, report *lint.Report, dryRun bool) {
	row := func(f lint.Finding, color style, label string) {
		p.styled(bold, text.Line(f.Place())+": ")
		p.styled(color, label+": ")
		p.styled(plain, text.Line(f.Message))
		p.styled(dim, fmt.Sprintf(" [%s]", f.Code))
		p.line("")
	}

	done := "fixed"
	if dryRun {
		done = "would fix"
	}

	for _, fix := range report.Fixes {
		row(fix, green, done)
	}

	colors := map[lint.Level]style{lint.Error: red, lint.Warning: yellow, lint.Note: dim}
	fixable := 0
	for _, finding := range report.Findings {
		row(finding, colors[finding.Level], string(finding.Level))
		if finding.Fixable {
			fixable++
		}
	}

	p.line("Checked %s: %s, %s, %s", text.Count(report.Skills, "skill"),
		text.Count(report.Errors, "error"), text.Count(report.Warnings, "warning"), text.Count(report.Notes, "note"))
	if fixable > 0 && !dryRun {
		p.line("--fix can mend %d of them", fixable)
	}
}
