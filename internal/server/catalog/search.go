package catalog

import "strings"

// Search returns one page of the readable matches, best first, and how many there
// are in all. An empty query lists every skill, by repository.
func (l *Library) Search(query string, canRead func(repository string) bool, offset, limit int) (hits []Summary, total int) {
	v := l.current()
	found := v.sorted
	if strings.TrimSpace(query) != "" {
		found = v.search(query)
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
