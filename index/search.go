package index

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/skill"
)

const (
	maxSuggestions = 3
	clearEvidence  = 2.2 // more than two distinctive words
	nearBest       = 0.7 // of the best score
)

// A Hit is a skill that matches a query.
type Hit struct {
	Entry
	Score float64 `json:"score"` // comparable within one search only
}

// Search returns up to limit listed, hand-made and shelved skills, best first,
// for keywords or a whole task. Skills that only the user can run are left out.
// It keeps an index in the user's cache, if it can, which follows edits.
func (ix *Index) Search(query string, limit int) ([]Hit, error) {
	matches, err := ix.search(query)
	if err != nil {
		return nil, err
	}
	return readHits(matches, limit), nil
}

// Suggest returns at most three shelved skills that clearly match a prompt, and
// usually none: each scores near the best, is named in part by the prompt, and
// shares several distinctive words with it.
func (ix *Index) Suggest(prompt string) ([]Hit, error) {
	if !ix.hasShelf() && !slices.ContainsFunc(ix.others, (*Index).hasShelf) {
		return []Hit{}, nil
	}

	matches, err := ix.search(prompt)
	if err != nil {
		return nil, err
	}

	var convincing []match
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		if m.skill.shelved && m.Titled && m.Evidence >= clearEvidence && m.Score >= nearBest*matches[0].Score {
			convincing = append(convincing, m)
		}
	}
	return readHits(convincing, maxSuggestions), nil
}

func (ix *Index) hasShelf() bool { return isDir(ix.shelf()) }

// A match is a ranked skill that has not been read yet.
type match struct {
	rank.Match
	skill *watched
	from  *Index
}

// search ranks the skills of ix and the shelved ones of its others together.
func (ix *Index) search(query string) ([]match, error) {
	c, err := ix.corpus()
	if err != nil {
		return nil, err
	}

	// Documents are numbered through all the corpora, in order.
	terms := []rank.Index{c.terms}
	docs := make([]match, len(c.skills))
	for i := range c.skills {
		docs[i] = match{skill: &c.skills[i], from: ix}
	}

	var taken map[string]bool
	for _, other := range ix.others {
		theirs := other.shelfCorpus()
		if len(theirs.skills) == 0 {
			continue
		}
		if taken == nil {
			taken = c.names()
		}

		terms = append(terms, theirs.terms)
		for i := range theirs.skills {
			var doc match // stays empty for a skill that is not offered
			if s := &theirs.skills[i]; s.shelved && !taken[s.name()] {
				doc, taken[s.name()] = match{skill: s, from: other}, true
			}
			docs = append(docs, doc)
		}
	}

	ranked := rank.Search(query, terms...)
	matches := make([]match, 0, len(ranked))
	for _, m := range ranked {
		if doc := docs[m.Doc]; doc.skill != nil {
			doc.Match = m
			matches = append(matches, doc)
		}
	}

	// Ties go to the project and then by path, so that the order of past edits does not show.
	slices.SortFunc(matches, func(a, b match) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		if a.from != b.from {
			return cmp.Compare(a.Doc, b.Doc)
		}
		return cmp.Compare(a.skill.path, b.skill.path)
	})
	return matches, nil
}

// shelfCorpus is empty unless ix has shelved skills. A fault among those does not
// fail another project's search: searching ix alone reports it.
func (ix *Index) shelfCorpus() *corpus {
	if !ix.hasShelf() {
		return &corpus{}
	}

	c, err := ix.corpus()
	if err != nil {
		return &corpus{}
	}
	return c
}

// names has every skill's name, even of those that only the user can run.
func (c *corpus) names() map[string]bool {
	names := map[string]bool{}
	for _, w := range slices.Concat(c.skills, c.others) {
		if strings.EqualFold(filepath.Base(w.path), skill.FileName) {
			names[w.name()] = true
		}
	}
	return names
}

// name is that of the skill whose SKILL.md is watched.
func (w watched) name() string { return filepath.Base(filepath.Dir(w.path)) }

// readHits reads the matches afresh, so nothing shown comes from the cache.
func readHits(matches []match, limit int) []Hit {
	hits := []Hit{}
	for _, m := range matches {
		if len(hits) >= limit {
			break
		}

		entry, err := m.from.followAndRead(folder{path: filepath.Dir(m.skill.path), shelved: m.skill.shelved})
		if err == nil {
			hits = append(hits, Hit{entry, math.Round(m.Score*1000) / 1000})
		}
	}

	return hits
}
