package catalog

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/rank"
)

// A view is the library at one moment, and never changes.
type view struct {
	sorted  []*Summary // by repository
	latest  []*Summary // newest first, then by repository
	indexed []record   // by position in index
	index   rank.Index
}

func (l *Library) current() *view {
	l.mu.Lock()
	defer l.mu.Unlock()

	l.updateView()
	return l.view
}

// updateView needs l.mu to be held.
func (l *Library) updateView() {
	if l.stale {
		l.view, l.stale = l.view.next(l.records), false
	}
}

// next returns the view of records. It indexes only the texts that v lacks.
func (v *view) next(records map[string]record) *view {
	next, kept := &view{index: v.index}, map[*searchText]bool{}
	var keep []int
	for position, old := range v.indexed {
		if now := records[old.summary.Repository]; now.text == old.text {
			keep = append(keep, position)
			next.indexed = append(next.indexed, now)
			kept[now.text] = true
		}
	}

	for _, record := range records {
		if record.summary != nil {
			next.sorted = append(next.sorted, record.summary)
		}
	}

	slices.SortFunc(next.sorted, func(a, b *Summary) int { return strings.Compare(a.Repository, b.Repository) })
	next.latest = slices.Clone(next.sorted)
	slices.SortStableFunc(next.latest, func(a, b *Summary) int { return b.Published.Time.Compare(a.Published.Time) })

	var added []rank.Document
	for _, summary := range next.sorted {
		if now := records[summary.Repository]; !kept[now.text] {
			next.indexed = append(next.indexed, now)
			added = append(added, now.text.document)
			now.text.document = rank.Document{}
		}
	}

	if len(added) > 0 || len(keep) < len(v.indexed) {
		next.index = v.index.Update(keep, slices.Values(added))
	}
	return next
}

// Search returns one page of the readable matches, best first, and how many there
// are in all. An empty query lists every skill, by repository.
func (l *Library) Search(query string, canRead func(repository string) bool, offset, limit int) (hits []Summary, total int) {
	v := l.current()
	found := v.sorted
	if strings.TrimSpace(query) != "" {
		found = nil
		for _, match := range v.index.Search(query) {
			found = append(found, v.indexed[match.Doc].summary)
		}
	}

	for _, summary := range found {
		if !canRead(summary.Repository) {
			continue
		}
		if total >= offset && len(hits) < limit {
			hits = append(hits, *summary)
		}
		total++
	}
	return hits, total
}

// Summary looks up one repository.
func (l *Library) Summary(repository string) (Summary, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if summary := l.records[repository].summary; summary != nil {
		return *summary, true
	}
	return Summary{}, false
}
