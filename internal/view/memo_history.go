package view

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

// versionsPerPage bounds the diffs on a page, since a note gains a version with each step.
const versionsPerPage = 20

type historyPage struct {
	frame
	Outcome   outcome
	Rejection *rejection
	Memo      memo
	Versions  []shownVersion // newest first
	Older     int            // the version that starts the next page, or 0
}

// Removed reports whether only the history is left.
func (p historyPage) Removed() bool { return p.Memo.Hash == history.Absent }

type shownVersion struct {
	history.Version
	Current, Removal bool
	Change           page.Change
}

func (s *site) showHistory(w http.ResponseWriter, r *http.Request) {
	s.renderHistory(w, r, http.StatusOK, nil)
}

func (s *site) renderHistory(w http.ResponseWriter, r *http.Request, status int, why *rejection) {
	store, err := s.memos()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	newest, _ := strconv.Atoi(r.URL.Query().Get("from")) // anything else means the first page
	data, err := store.history(r.PathValue("name"), newest)
	if err != nil {
		s.fail(w, r, err)
		return
	}

	data.Outcome, data.Rejection = outcomeOf(r), why
	data.frame = s.frame(tabMemories, "History of "+data.Memo.Title())
	s.render(w, r, status, "memo-history", data)
}

// versioned finds a memo that has a history, even one that was removed.
func (s *memoStore) versioned(name string) (memo, error) {
	m, err := s.get(name)
	if err == nil && m.ReadOnly != "" {
		return m, fault.New(fault.ReadOnly, "%s has no history here", m.Title()).WithHint("%s", m.ReadOnly)
	}
	if !isGone(err) {
		return m, err
	}

	path, err := s.versions.Find(name)
	if err != nil {
		return memo{}, err
	}

	_, hash, err := s.versions.Read(path)
	if err == nil && hash != history.Absent { // Find takes any file of the project
		err = fault.New(fault.NotFound, "there is no memory or note %q", name)
	}
	return memo{Name: name, Path: path, Hash: hash}, err
}

// history returns a page of versions, from the one numbered newest, or 0 for the last.
func (s *memoStore) history(name string, newest int) (historyPage, error) {
	m, err := s.versioned(name)
	if err != nil {
		return historyPage{}, err
	}

	all, err := s.versions.History(m.Path)
	if err != nil {
		return historyPage{}, err
	}

	end := 1 + slices.IndexFunc(all, func(v history.Version) bool { return v.Number == newest })
	if end == 0 {
		end = len(all)
	}
	start := max(end-versionsPerPage, 0)

	data := historyPage{Memo: m}
	var before []byte
	if start > 0 {
		data.Older = all[start-1].Number
		if before, err = s.versions.Content(m.Path, all[start-1]); err != nil {
			return historyPage{}, err
		}
	}

	for i, version := range all[start:end] {
		after, err := s.versions.Content(m.Path, version)
		if err != nil {
			return historyPage{}, err
		}

		data.Versions = append(data.Versions, shownVersion{
			Version: version,
			Current: start+i == len(all)-1,
			Removal: version.Hash == history.Absent,
			Change:  page.Diff(filepath.Base(m.Path), text.Decode(before), text.Decode(after)),
		})
		before = after
	}

	slices.Reverse(data.Versions)
	return data, nil
}

func (s *site) rollBack(w http.ResponseWriter, r *http.Request) {
	hash := r.PostFormValue("hash")
	number, err := strconv.Atoi(r.PostFormValue("version"))
	if err != nil || number < 1 || hash == "" {
		s.fail(w, r, fault.Usage("the form lacks a version, or the file's hash"))
		return
	}

	store, err := s.memos()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	m, err := store.versioned(r.PathValue("name"))
	if err == nil {
		_, err = store.versions.Rollback(r.Context(), history.Change{Path: m.Path, IfHash: hash}, number)
	}

	switch {
	case fault.Is(err, fault.Stale):
		s.renderHistory(w, r, http.StatusConflict, &rejection{"the file changed after you opened this page.", "Look at the newest version, and choose again."})
	case err != nil:
		s.renderHistory(w, r, http.StatusUnprocessableEntity, rejectionOf(err))
	default:
		done := fmt.Sprintf("Back at version %d. What it replaced stays in the history.", number)
		s.finish(w, r, m.Link()+"/history", outcome{Done: done, Warnings: store.memories.Refresh()})
	}
}
