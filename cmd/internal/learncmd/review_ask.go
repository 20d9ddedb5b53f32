package learncmd

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/learn/dream"
)

// walk asks about each proposal in turn.
func (r reviewer) walk(ctx context.Context, _ []string) error {
	pending, err := r.queue.Pending()
	if err != nil {
		return err
	}

	canAsk := r.Interactive() && app.IsTerminal(r.Stdout)
	if len(pending) == 0 || !canAsk {
		return r.list(ctx, nil)
	}

	for i, proposal := range pending {
		r.Note("%d of %d", i+1, len(pending))
		if err := r.show(ctx, proposal.ID, false); err != nil {
			return err
		}

		err := r.ask(ctx, proposal)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		r.Note("")
	}

	return nil
}

// ask repeats its question until the proposal is decided or skipped. It returns
// io.EOF if the user quits.
func (r reviewer) ask(ctx context.Context, proposal dream.Proposal) error {
	question, editable := "[a]ccept, [e]dit, [r]eject, [s]kip or [q]uit? ", true
	switch {
	case proposal.Kind == dream.KindContradiction:
		question, editable = "[d]ismiss, [s]kip or [q]uit? ", false
	case proposal.Delete:
		question, editable = "[a]ccept, [r]eject, [s]kip or [q]uit? ", false
	case r.canRun(proposal):
		question = "[a]ccept, [t]est against the present version, [e]dit, [r]eject, [s]kip or [q]uit? "
	}

	var edited []byte // kept after a failed accept, so that the user can fix it
	for {
		answer, err := r.Ask(question)
		if err != nil {
			return err
		}

		switch strings.ToLower(answer) {
		case "a", "accept":
			err = r.accept(ctx, proposal.ID, edited)
		case "r", "reject", "d", "dismiss":
			err = r.reject(ctx, []string{proposal.ID})
		case "e", "edit":
			if editable {
				edited = r.edit(ctx, &proposal, edited)
			}
			continue
		case "t", "test":
			r.test(ctx, proposal)
			continue
		case "s", "skip", "":
			return nil
		case "q", "quit":
			return io.EOF
		default:
			continue
		}

		if err == nil {
			return nil
		}

		r.PrintError(err)
	}
}

// test runs the proposal as it now stands, with the reviewer's own changes.
func (r reviewer) test(ctx context.Context, proposal dream.Proposal) {
	edit, err := r.editOf(proposal)
	if err != nil {
		r.PrintError(err)
	} else if edit.proposed != nil {
		edit.runAndPrint(ctx, r.App)
	}
}

// edit shows what the reviewer's own text would change, and returns that text.
func (r reviewer) edit(ctx context.Context, proposal *dream.Proposal, edited []byte) []byte {
	content, err := r.editedText(ctx, path.Base(proposal.Target), proposal.Content)
	if err == nil && strings.TrimSpace(string(content)) == "" {
		err = fault.New(fault.Empty, "the edited text is empty, so it was not taken").WithHint("to drop the proposal, reject it")
	}
	if err == nil {
		err = proposal.Change(r.project.Root(), proposal.Target, content)
	}
	if err == nil {
		edited, err = content, r.Print(nil, func(p *app.Page) { p.Patch(proposal.Diff) })
	}
	if err != nil {
		r.PrintError(err)
	}
	return edited
}

// editedText returns content as the user saved it in their editor.
func (r reviewer) editedText(ctx context.Context, name string, content []byte) ([]byte, error) {
	file, err := r.EditCopy(ctx, name, content)
	if file != "" {
		defer os.RemoveAll(filepath.Dir(file))
	}

	switch {
	case errors.Is(err, app.ErrNoEditor):
		return nil, fault.Usage("%w", err).WithHint("set EDITOR, or accept the proposal and then edit its file")
	case fault.Is(err, fault.Editor):
		return nil, fault.New(fault.Editor, "%w", err).WithHint("the edit was not taken")
	case err != nil:
		return nil, err
	}

	return os.ReadFile(file)
}
