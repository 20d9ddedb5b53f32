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
	return question{a}
}

type question struct{ app *app.App }

// Approve shows what the skills gain, and takes only a typed yes for consent.
func (q question) Approve(ctx context.Context, gaining []resolver.Change) error {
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
			return nil
		}
	}

	hint := "read a skill first: shelf info SOURCE --show"
	if first := gaining[0]; first.Action == resolver.Updated {
		hint = "see what changes: shelf diff " + first.Name + "@latest"
	}
	return fault.New(fault.NothingChosen, "not allowed, so nothing was changed").WithHint("%s", hint)
}
