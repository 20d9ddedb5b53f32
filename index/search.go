package index

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/rank"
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
	c, err := ix.corpus()
	if err != nil {
		return nil, err
	}
	return ix.hits(c, c.search(query), limit), nil
}

// Suggest returns at most three shelved skills that clearly match a prompt, and
// usually none: each scores near the best, is named in part by the prompt, and
// shares several distinctive words with it.
func (ix *Index) Suggest(prompt string) ([]Hit, error) {
	if !isDir(ix.shelf()) {
		return []Hit{}, nil
	}

	c, err := ix.corpus()
	if err != nil {
		return nil, err
	}

	var convincing []rank.Match
	matches := c.search(prompt)
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		if c.skills[m.Doc].shelved && m.Titled && m.Evidence >= clearEvidence && m.Score >= nearBest*matches[0].Score {
			convincing = append(convincing, m)
		}
	}
	return ix.hits(c, convincing, maxSuggestions), nil
}

// search breaks ties by path, so that the order of past edits does not show.
func (c *corpus) search(query string) []rank.Match {
	matches := c.terms.Search(query)
	slices.SortFunc(matches, func(a, b rank.Match) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Compare(c.skills[a.Doc].path, c.skills[b.Doc].path)
	})
	return matches
}

// hits reads the matches afresh, so nothing shown comes from the cache.
func (ix *Index) hits(c *corpus, matches []rank.Match, limit int) []Hit {
	hits := []Hit{}
	for _, m := range matches {
		if len(hits) >= limit {
			break
		}

		dir := filepath.Dir(c.skills[m.Doc].path)
		resolved, err := ix.follow(dir)
		if err != nil {
			continue
		}
		if entry, err := ix.read(folder{dir, resolved, c.skills[m.Doc].shelved}); err == nil {
			hits = append(hits, Hit{entry, math.Round(m.Score*1000) / 1000})
		}
	}

	return hits
}
