package view

import (
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/dream"
	"github.com/shelf-skills/shelf/internal/memory"
)

// A review is a posted proposal form.
type review struct {
	id, seen string
	edited   bool
	text     string
}

func readReview(r *http.Request) (review, error) {
	if err := r.ParseForm(); err != nil {
		return review{}, fault.Usage("the form could not be read: %w", err)
	}

	form := r.PostForm
	return review{id: r.PathValue("id"), seen: form.Get("seen"), edited: form.Has("text"), text: text.LF(form.Get("text"))}, nil
}

func (s *site) rejectProposal(w http.ResponseWriter, r *http.Request) {
	done, err := s.proposals().Reject(r.Context(), r.PathValue("id"))
	if err != nil {
		s.fail(w, r, err)
		return
	}

	s.finish(w, r, "/proposals", outcome{Done: "Rejected " + done.ID + ". It will not return."})
}

// previewProposal shows what the reviewer's own text would change.
func (s *site) previewProposal(w http.ResponseWriter, r *http.Request) {
	form, err := readReview(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}

	s.renderReview(w, r, form, nil)
}

func (s *site) acceptProposal(w http.ResponseWriter, r *http.Request) {
	form, err := readReview(r)
	if err != nil {
		s.fail(w, r, err)
		return
	}

	result, err := s.accept(r.Context(), form)
	if err != nil {
		s.renderReview(w, r, form, err)
		return
	}

	s.finish(w, r, "/proposals", result)
}

// renderReview shows a form again with the typed text, even if its proposal is gone.
func (s *site) renderReview(w http.ResponseWriter, r *http.Request, form review, failure error) {
	proposal, err := s.proposals().Get(form.id)
	if err != nil && !form.edited {
		s.fail(w, r, err)
		return
	}
	if err != nil {
		proposal, failure = dream.Proposal{ID: form.id, Summary: "Your edit of proposal " + form.id}, err
	}

	data := s.describeProposal(proposal)
	data.Editing, data.Text = form.edited, form.text
	if form.edited && data.Acceptable() {
		change := page.Diff(proposal.Target, text.LF(data.Present), form.text)
		change.Kind = data.Change.Kind
		data.Change = &change
	}

	status := http.StatusOK
	if failure != nil {
		status, data.Rejection = http.StatusUnprocessableEntity, rejectionOf(failure)
	}

	s.render(w, r, status, "proposal", data)
}

func (s *site) accept(ctx context.Context, form review) (outcome, error) {
	queue := s.proposals()
	proposal, err := queue.Get(form.id)
	if err != nil {
		return outcome{}, err
	}
	if form.seen != fingerprint(proposal) {
		return outcome{}, fault.New(fault.Stale, "dream has made this proposal anew since the page was drawn").WithHint("read the change again before you accept it")
	}

	var opts dream.AcceptOptions
	if form.edited {
		if strings.TrimSpace(form.text) == "" {
			return outcome{}, fault.New(fault.Empty, "the edited text is empty").WithHint("to drop the proposal, reject it")
		}
		if opts.Content, err = fromTextarea(form.text, proposal.Content); err != nil {
			return outcome{}, err
		}
	}

	project, err := s.project()
	if err != nil {
		return outcome{}, err
	}
	if opts.Installed, err = project.List(ctx); err != nil {
		return outcome{}, err
	}

	memories, err := memory.Open(s.root, s.dirs)
	if err != nil {
		return outcome{}, err
	}

	done, err := queue.Accept(ctx, proposal.ID, opts)
	if err != nil {
		return outcome{}, err
	}

	result := acceptedOutcome(proposal, done)
	result.Warnings = memories.Refresh()
	return result, nil
}

func acceptedOutcome(proposal dream.Proposal, done dream.Decision) outcome {
	switch {
	case done.Verdict == dream.Exported:
		return outcome{
			Done:    "The skill comes from " + done.Source + ", so nothing here was changed. In its folder there, run:",
			Command: "git apply " + text.ShellWord(done.PatchFile),
		}
	case proposal.Kind == dream.KindProcedure && strings.HasPrefix(done.Target, "skills/"):
		return outcome{Done: "Accepted " + done.ID + ". To install the skill:", Command: "shelf add " + text.ShellWord("./"+path.Dir(done.Target))}
	}
	return outcome{Done: "Accepted " + done.ID + ". To undo it:", Command: "shelf rollback " + text.ShellWord(done.Target)}
}
