package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func (a *app) changeFlags(cmd *cobra.Command, opts *resolver.ChangeOptions) {
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "discard local edits, keeping a backup")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	hiddenTextFlag(cmd, &opts.AllowHiddenText)
	a.globalFlag(cmd)
	a.networkFlags(cmd)
}

// hiddenTextFlag is the only way to allow hidden text: no file or variable can.
func hiddenTextFlag(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "allow-hidden-text", false, "accept a skill with text that a reviewer cannot see")
}

// change runs one operation on the project, and prints its report.
func (a *app) change(cmd *cobra.Command, operate func(context.Context, *resolver.Project) (*resolver.Report, error)) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	project, err := a.project()
	if err != nil {
		return err
	}

	report, err := operate(ctx, project)
	if err != nil {
		return err
	}

	for _, warning := range report.Warnings {
		a.warn("%s", warning)
	}

	if err := a.print(report, func(p *page) { printReport(p, report) }); err != nil {
		return err
	}

	for _, change := range report.Changes {
		if len(change.Conflicts) > 0 && !report.DryRun {
			a.warn("%s has conflicts to resolve by hand in %s", change.Name, strings.Join(change.Conflicts, ", "))
		}
	}
	return nil
}

func printReport(p *page, report *resolver.Report) {
	counts := map[resolver.Action]int{}
	for _, change := range report.Changes {
		counts[change.Action]++
		printChange(p, change)
	}

	if len(report.Edited) > 0 {
		p.line("Kept local edits in %s", text.Some(report.Edited, 10))
	}

	var parts []string
	for _, action := range []resolver.Action{resolver.Added, resolver.Updated, resolver.Installed, resolver.Shelved, resolver.Unshelved, resolver.Removed} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}

	summary := strings.Join(parts, ", ")
	if summary == "" {
		summary = "Nothing to change"
	}

	summary += "; the project has " + text.Count(report.Skills, "skill")
	if report.DryRun {
		summary = "Dry run, nothing written: " + strings.Replace(summary, " has ", " would have ", 1)
	}

	p.line("%s", summary)
	if report.IndexTokens != nil {
		p.line("Listed skills: %d tokens with every request", *report.IndexTokens)
	}
}

func printChange(p *page, change resolver.Change) {
	mark, color, version := "+", green, change.To
	var notes []string
	switch change.Action {
	case resolver.Removed:
		mark, color, version = "-", red, change.From
	case resolver.Updated:
		mark, color, version = "~", yellow, change.From+" -> "+change.To
	case resolver.Shelved, resolver.Unshelved:
		mark, color = "~", yellow
	case resolver.Added, resolver.Installed:
	}

	if len(change.RequiredBy) > 0 {
		notes = append(notes, "required by "+text.Some(change.RequiredBy, 3))
	}

	if change.Shelved {
		notes = append(notes, "shelved")
	} else if change.Action == resolver.Unshelved {
		notes = append(notes, "listed")
	}

	if tokens := change.Tokens; tokens.Index+tokens.Body > 0 {
		notes = append(notes, fmt.Sprintf("%d tokens to list, %d on use", tokens.Index, tokens.Body))
	}

	if len(change.Conflicts) > 0 {
		notes = append(notes, "merged with conflicts")
	} else if change.Merged {
		notes = append(notes, "your edits merged")
	}

	p.styled(color, mark+" ")
	p.styled(plain, text.Line(change.Name+" "+version))
	if len(notes) > 0 {
		p.styled(dim, " ("+strings.Join(notes, "; ")+")")
	}

	p.line("")
	for _, gain := range change.Gains {
		p.styled(yellow, "    gains "+text.Line(gain))
		p.line("")
	}

	if change.Backup != "" {
		p.line("    backup in %s", change.Backup)
	}
}
