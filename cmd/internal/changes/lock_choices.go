package changes

import (
	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// printLockChoices says how a conflicted lock was resolved.
func printLockChoices(p *app.Page, report *resolver.Report) {
	if len(report.Resolved) == 0 {
		return
	}

	if report.DryRun {
		p.Line("Would resolve the conflict in shelf.lock:")
	} else {
		p.Line("Resolved the conflict in shelf.lock; mark it so with git add:")
	}

	for _, choice := range report.Resolved {
		subject := choice.Name
		if choice.Chosen != "" {
			subject += " " + choice.Chosen
		}

		sides := ""
		if choice.Ours != "" && choice.Theirs != "" {
			sides = " (ours " + choice.Ours + ", theirs " + choice.Theirs + ")"
		}
		p.Line("  %s", text.Line(subject+": "+choice.Why+sides))
	}
}
