// Package changes runs an operation that changes the installed skills, and
// prints its report. Commands of several groups share it.
package changes

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// Flags adds the flags that every change to the installed skills takes.
func Flags(a *app.App, cmd *cobra.Command, opts *resolver.ChangeOptions) {
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "discard local edits, keeping a backup")
	cmd.Flags().BoolVar(&opts.Offline, "offline", false, "use only the cache and the disk")
	cmdutil.HiddenTextFlag(cmd, &opts.AllowHiddenText)
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
}

// Run runs one operation on the project, and prints its report. An operation
// that did only part of its work returns both a report and an error.
func Run(a *app.App, cmd *cobra.Command, operate func(context.Context, *resolver.Project) (*resolver.Report, error)) error {
	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()
	project, err := a.Project()
	if err != nil {
		return err
	}

	warnOfCrowding := watchCrowding(a, cmd, project)
	report, failure := operate(ctx, project)
	if report == nil {
		return failure
	}

	a.WarnAll(report.Warnings)

	if err := a.Print(report, func(p *app.Page) { printWithTags(a, p, report) }); err != nil {
		return err
	}

	warnOfCrowding(report)
	return finish(a, report, failure)
}

func printWithTags(a *app.App, p *app.Page, report *resolver.Report) {
	for _, tag := range report.Tags {
		if len(report.Changes) > 0 || Lags(tag) {
			PrintTag(a, p, tag)
		}
	}
	Print(p, report, a.Global)
}

// finish says what a change leaves to do by hand, and returns the command's error.
func finish(a *app.App, report *resolver.Report, failure error) error {
	for _, change := range report.Changes {
		if len(change.Conflicts) > 0 && !report.DryRun {
			a.Warn("%s has conflicts to resolve by hand in %s", change.Name, strings.Join(change.Conflicts, ", "))
		}
	}

	if len(report.Unchecked) > 0 {
		return fault.New(fault.Unchecked, "could not update %s", text.Some(report.Unchecked, 10)).
			WithHint("check your access to the source; if it is gone for good: shelf remove NAME")
	}
	return failure
}

// Print writes a line for each change in report, and a summary of the
// project, or of the user's own skills if global is set.
func Print(p *app.Page, report *resolver.Report, global bool) {
	printLockChoices(p, report)

	for _, set := range report.Sets {
		printSet(p, set)
	}

	counts := map[resolver.Action]int{}
	for _, change := range report.Changes {
		counts[change.Action]++
		printChange(p, change)
	}

	if len(report.Edited) > 0 {
		p.Line("Kept local edits in %s", text.Some(report.Edited, 10))
	}

	var parts []string
	for _, action := range []resolver.Action{resolver.Added, resolver.Updated, resolver.Installed, resolver.Shelved, resolver.Unshelved, resolver.Removed} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}

	summary := strings.Join(parts, ", ")
	if summary == "" && len(report.Sets) > 0 {
		summary = text.Count(len(report.Sets), "set") + " changed"
	}
	if summary == "" {
		summary = "Nothing to change"
	}

	holder := "the project"
	if global {
		holder = "your home folder"
	}

	summary += "; " + holder + " has " + text.Count(report.Skills, "skill")
	if report.DryRun {
		summary = "Dry run, nothing written: " + strings.Replace(summary, " has ", " would have ", 1)
	}

	p.Line("%s", summary)
	if report.IndexTokens != nil {
		p.Line("Listed skills: %d tokens a request, where an agent sends every description", *report.IndexTokens)
	}
}

func printChange(p *app.Page, change resolver.Change) {
	mark, color, version := "+", app.Green, change.To
	var notes []string
	switch change.Action {
	case resolver.Removed:
		mark, color, version = "-", app.Red, change.From
	case resolver.Updated:
		mark, color, version = "~", app.Yellow, change.From+" -> "+change.To
	case resolver.Shelved, resolver.Unshelved:
		mark, color = "~", app.Yellow
	case resolver.Added, resolver.Installed:
	}

	if len(change.RequiredBy) > 0 {
		notes = append(notes, "required by "+text.Some(change.RequiredBy, 3))
	}

	if change.MovedTo != "" {
		notes = append(notes, "moved to "+change.MovedTo)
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

	p.Styled(color, mark+" ")
	p.Styled(app.Plain, text.Line(strings.TrimSpace(change.Name+" "+version)))
	if len(notes) > 0 {
		p.Styled(app.Dim, " ("+strings.Join(notes, "; ")+")")
	}

	p.Line("")
	for _, gain := range change.Gains {
		p.Styled(app.Yellow, "    gains "+text.Line(gain))
		p.Line("")
	}

	if change.Backup != "" {
		p.Line("    backup in %s", change.Backup)
	}
}
