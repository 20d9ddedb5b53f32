package view

import (
	"net/http"
	"slices"
	"strings"
)

type memoriesPage struct {
	frame
	Outcome  outcome
	Query    string
	Warnings []string

	Matches         []memo // for a query, best first
	Memories, Notes []memo // without one
}

func (s *site) showMemories(w http.ResponseWriter, r *http.Request) {
	store, err := s.memos()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	all, warnings := store.list()
	data := memoriesPage{
		frame:    s.frame(tabMemories, "Memories and notes"),
		Outcome:  outcomeOf(r),
		Query:    strings.TrimSpace(r.FormValue("q")),
		Warnings: warnings,
	}

	if data.Query != "" {
		data.Matches = store.search(data.Query, all)
	} else {
		data.Memories = slices.DeleteFunc(slices.Clone(all), memo.IsNote)
		data.Notes = all[len(data.Memories):]
	}

	s.render(w, r, http.StatusOK, "memories", data)
}

// search returns those of all that shelf search finds, in its order.
func (s *memoStore) search(query string, all []memo) []memo {
	byName := map[string]memo{}
	for _, m := range all {
		byName[m.Name] = m
	}

	hits, _ := s.both.Search(query, len(all)) // list has named what cannot be read

	var matches []memo
	for _, hit := range hits {
		if m, listed := byName[hit.Name]; listed {
			matches = append(matches, m)
		}
	}
	return matches
}

type memoPage struct {
	frame
	Outcome outcome
	Memo    memo
}

func (s *site) showMemo(w http.ResponseWriter, r *http.Request) {
	store, err := s.memos()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	m, err := store.get(r.PathValue("name"))
	if err != nil {
		s.fail(w, r, err)
		return
	}

	s.render(w, r, http.StatusOK, "memo", memoPage{s.frame(tabMemories, m.Title()), outcomeOf(r), m})
}
