package catalog

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/rank"
)

// maxUnmerged is how many changes a view carries beside its main index. Writing
// that index again takes too long to do for each publish.
const maxUnmerged = 16

// A view is the library at one moment, and never changes.
type view struct {
	sorted  []*Summary // by repository
	latest  []*Summary // newest first, then by repository
	partial []string   // the repositories whose bodies are not indexed yet

	main, recent segment
}

// A segment is an index, and the record at each of its positions. Where a text has
// since been replaced, that is the zero record.
type segment struct {
	index   rank.Index
	records []record
}

func (l *Library) current() *view {
	l.mu.Lock()
	defer l.mu.Unlock()

	if l.stale {
		l.view, l.stale = l.view.next(l.records, maxUnmerged), false
	}
	return l.view
}

// next returns the view of records. With more than unmerged changes, all go into the main index.
func (v *view) next(records map[string]record, unmerged int) *view {
	next := &view{main: segment{v.main.index, make([]record, len(v.main.records))}}
	for repository, record := range records {
		if record.summary == nil {
			continue
		}

		next.sorted = append(next.sorted, record.summary)
		if record.text.partial {
			next.partial = append(next.partial, repository)
		}
	}

	slices.SortFunc(next.sorted, func(a, b *Summary) int { return strings.Compare(a.Repository, b.Repository) })
	next.latest = slices.Clone(next.sorted)
	slices.SortFunc(next.latest, newestFirst)

	var keep []int
	for position, old := range v.main.records {
		if old.summary == nil {
			continue
		}
		if now := records[old.summary.Repository]; now.text == old.text {
			keep = append(keep, position)
			next.main.records[position] = now
		}
	}

	var added []rank.Document
	for _, summary := range next.sorted {
		if now := records[summary.Repository]; now.text.document != nil {
			next.recent.records = append(next.recent.records, now)
			added = append(added, *now.text.document)
		}
	}

	removed := len(v.main.records) - len(keep)
	if max(len(added), removed) <= unmerged {
		next.recent.index = rank.Build(added)
		return next
	}

	for _, merged := range next.recent.records {
		merged.text.document = nil
	}

	kept := slices.DeleteFunc(next.main.records, func(r record) bool { return r.summary == nil })
	next.main = segment{v.main.index.Update(keep, slices.Values(added)), append(kept, next.recent.records...)}
	next.recent = segment{}
	return next
}

func newestFirst(a, b *Summary) int {
	if order := b.Published.Time.Compare(a.Published.Time); order != 0 {
		return order
	}
	return strings.Compare(a.Repository, b.Repository)
}

// search returns every match, best first.
func (v *view) search(query string) []*Summary {
	var found []*Summary
	for _, match := range rank.Search(query, v.main.index, v.recent.index) {
		records, position := v.main.records, match.Doc
		if position >= len(records) {
			records, position = v.recent.records, position-len(records)
		}

		if summary := records[position].summary; summary != nil {
			found = append(found, summary)
		}
	}
	return found
}
