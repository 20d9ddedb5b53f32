package catalog

import "time"

// A Publication says when a version came to this registry, and from whom. An
// artifact holds neither, since the same skill always gives the same bytes.
type Publication struct {
	Time time.Time // zero if unknown
	Who  string    // empty if unknown
}

// publicationOf asks the journal first. What was known before outlasts the journal's
// rotation, and a write straight to the folder has only the date of its file.
func (l *Library) publicationOf(summary, old *Summary) Publication {
	if l.journaled != nil {
		if publication, ok := l.journaled(summary.Repository, summary.manifest); ok {
			return publication
		}
	}

	if old != nil && old.manifest == summary.manifest {
		return old.Published
	}
	return Publication{Time: l.source.written(summary.Repository, summary.manifest)}
}
