package view

import (
	"bytes"
	"context"
	"net/http"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

// A memoForm is an edit under way. Memo.Hash names the version that saving replaces.
type memoForm struct {
	frame
	Memo      memo
	Text      string
	Rejection *rejection
	Conflict  *page.Change // from the other writer's version to Text
}

// Removed reports whether the file went away during the edit.
func (f memoForm) Removed() bool { return f.Memo.Hash == history.Absent }

func (s *site) editMemo(w http.ResponseWriter, r *http.Request) {
	store, err := s.memos()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	m, err := store.get(r.PathValue("name"))
	if err == nil {
		err = m.checkEditable()
	}
	if err != nil {
		s.fail(w, r, err)
		return
	}

	s.render(w, r, http.StatusOK, "memo-edit", memoForm{frame: s.frame(tabMemories, "Edit "+m.Title()), Memo: m, Text: toTextarea(m.data)})
}

func (m memo) checkEditable() error {
	if m.ReadOnly != "" {
		return fault.New(fault.ReadOnly, "%s is read-only", m.Title()).WithHint("%s", m.ReadOnly)
	}
	if !fitsTextarea(m.data) {
		return fault.New(fault.Encoding, "%s holds bytes that a browser would change", m.Title()).WithHint("open %s in your editor", m.Path)
	}
	return nil
}

// saveMemo answers every failure with the form, so that the typed text is never lost.
func (s *site) saveMemo(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		s.fail(w, r, fault.Usage("the form could not be read: %w", err))
		return
	}

	form := memoForm{
		Memo: memo{Name: r.PathValue("name"), Path: r.PostFormValue("path"), Hash: r.PostFormValue("hash")},
		Text: text.LF(r.PostFormValue("text")),
	}

	var written recall.Written
	store, err := s.memos()
	if err == nil {
		written, err = store.save(r.Context(), form)
	}
	if err == nil {
		s.finish(w, r, store.linkTo(written.Path), outcome{Done: "Saved.", Warnings: written.Warnings})
		return
	}

	status := http.StatusUnprocessableEntity
	form.Rejection = rejectionOf(err)
	if fault.Is(err, fault.Stale) {
		status = http.StatusConflict
		form = store.conflict(form)
	}

	form.frame = s.frame(tabMemories, "Edit "+form.Memo.Title())
	s.render(w, r, status, "memo-edit", form)
}

var errMemoChanged = fault.New(fault.Stale, "the file has changed since it was read")

func (s *memoStore) save(ctx context.Context, form memoForm) (recall.Written, error) {
	current, err := s.get(form.Memo.Name)
	switch {
	case isGone(err) && form.Removed():
		return s.restore(ctx, form)
	case isGone(err):
		return recall.Written{}, errMemoChanged
	case err != nil:
		return recall.Written{}, err
	}

	if err := current.checkEditable(); err != nil {
		return recall.Written{}, err
	}

	data, err := fromTextarea(form.Text, current.data)
	switch {
	case err != nil:
		return recall.Written{}, err
	case bytes.Equal(data, current.data): // such as a form that was sent twice
		return recall.Written{Path: current.Path}, nil
	case form.Memo.Hash != current.Hash:
		return recall.Written{}, errMemoChanged
	}

	return s.both.Write(ctx, nil, recall.Edit{Name: form.Memo.Name, Text: data, IfHash: current.Hash})
}

// restore writes a removed memo where it was. Adding it by name could put a
// private memory among the team's.
func (s *memoStore) restore(ctx context.Context, form memoForm) (recall.Written, error) {
	if strings.TrimSpace(form.Text) == "" {
		return recall.Written{}, fault.New(fault.Empty, "the text is empty")
	}

	change := history.Change{Path: form.Memo.Path, Data: []byte(form.Text), IfHash: history.Absent}
	if _, err := s.versions.Write(ctx, change); err != nil {
		return recall.Written{}, err
	}
	return recall.Written{Path: change.Path, Warnings: s.memories.Refresh()}, nil
}

// conflict sets a stale form beside the present version, which saving again replaces.
func (s *memoStore) conflict(form memoForm) memoForm {
	current, err := s.get(form.Memo.Name)
	switch {
	case isGone(err):
		form.Memo.Hash = history.Absent
		form.Rejection = &rejection{"the file was removed while you were editing.", "Your text is below. Save it to bring the file back."}
	case err != nil:
		form.Rejection = rejectionOf(err)
	default:
		change := page.Diff("What your text would change in it", toTextarea(current.data), form.Text)
		form.Memo, form.Conflict = current, &change
		form.Rejection = &rejection{"the file changed while you were editing.", "Your text is below, and the other version after it. Take in what you want to keep, and save again."}
	}
	return form
}
