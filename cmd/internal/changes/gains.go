package changes

import (
	"context"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver"
)

// YesUsage describes the --yes flag of a command that uses [Approver].
const YesUsage = "do not ask before a skill gains a host, credential, hook, command or permission"

// Approver asks on the terminal before skills gain capabilities. It is nil if
// the user has said yes already, or cannot be asked.
func Approver(a *app.App, yes bool) resolver.Approver {
	if yes || !a.Interactive() {
		return nil
	}
	return &question{app: a}
}

type question struct {
	app      *app.App
	accepted map[string]bool // the skills that the last yes was for
}

// OmitAccepted takes out of a report the gains that the user has just read and
// accepted. A report that goes to a file or a pipe stays whole.
func OmitAccepted(approver resolver.Approver, report *resolver.Report) {
	q, asks := approver.(*question)
	if !asks {
		return
	}

	accepted := q.accepted
	q.accepted = nil // the next project has a question of its own
	if report == nil || !app.IsTerminal(q.app.Stdout) {
		return
	}

	for i, change := range report.Changes {
		if accepted[change.Name] {
			report.Changes[i].Gains = nil
		}
	}
}

// Approve shows what the skills gain, and takes only a typed yes for consent.
func (q *question) Approve(ctx context.Context, gaining []resolver.Change) error {
	q.app.Show(func(p *app.Page) {
		for _, change := range gaining {
			change.Backup = "" // the edits are not replaced yet
			printChange(p, change)
		}
	})

	// An interrupt cancels ctx, but does not end a read of the terminal.
	answers := make(chan string, 1)
	go func() {
		answer, err := q.app.Ask("Allow this? [y/N] ")
		if err != nil {
			q.app.Note("") // the end of the input left the cursor after the question
		}
		answers <- strings.ToLower(answer)
	}()

	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			q.accepted = map[string]bool{}
			for _, change := range gaining {
				q.accepted[change.Name] = true
			}
			return nil
		}
	}

	hint := "read a skill first: shelf info SOURCE --show"
	if first := gaining[0]; first.Action == resolver.Updated {
		hint = "see what changes: shelf diff " + first.Name + "@latest"
	}
	return fault.New(fault.NothingChosen, "not allowed, so nothing was changed").WithHint("%s", hint)
}
