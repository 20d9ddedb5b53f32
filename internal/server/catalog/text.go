package catalog

import (
	"context"
	"log/slog"
	"path"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	maxSearchedBody = 256 << 10 // characters

	// bodyBatch is how many archives are read in one go. A start waits for only one batch.
	bodyBatch = 400
)

// A searchText is what a skill is found by. A view knows it by its address.
type searchText struct {
	document *rank.Document // nil once it is in the main index, so that no body stays in memory
	partial  bool           // the body is still to be read
}

// headOf is what finds a skill before its archive is read. Its namespace counts too.
func headOf(summary *Summary) *rank.Document {
	return &rank.Document{Title: summary.Name, Summary: summary.Description, Body: path.Dir(summary.Repository)}
}

// textOf keeps the old text unless the skill's content has changed.
func textOf(summary *Summary, old record) *searchText {
	if old.summary != nil && old.summary.bundleID() == summary.bundleID() && old.summary.Description == summary.Description {
		return old.text
	}
	return &searchText{document: headOf(summary), partial: true}
}

// Reading reports whether a search may still miss words in the body of a readable skill.
func (l *Library) Reading(canRead func(repository string) bool) bool {
	return slices.ContainsFunc(l.current().partial, canRead)
}

// readBodies reads one batch of the bodies that are lacking, and reports whether it got any.
func (l *Library) readBodies(ctx context.Context) bool {
	var lacking []string
	l.mu.Lock()
	for repository, record := range l.records {
		if record.summary != nil && record.text.partial && len(lacking) < bodyBatch {
			lacking = append(lacking, repository)
		}
	}
	l.mu.Unlock()

	var progress atomic.Bool
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for _, repository := range lacking {
		group.Go(func() error {
			if ctx.Err() == nil && l.readBody(ctx, repository) {
				progress.Store(true)
			}
			return nil
		})
	}

	_ = group.Wait() // readBody logs its failures
	l.current()      // so that the next visitor need not wait for the index
	return progress.Load()
}

// readBody gives the ranker the fields that shelf search gives it. It reports
// whether the skill needs no further try.
func (l *Library) readBody(ctx context.Context, repository string) bool {
	defer l.reading.lock(repository)()

	old := l.record(repository)
	if old.summary == nil || !old.text.partial {
		return true
	}

	bundle, err := l.pull(ctx, old.summary.bundleID()) // reading everything would flush the cache
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot read a skill's text; it is found by its name and description", "repository", repository, "error", err)
	}
	if isTransient(err) {
		return false
	}

	document := headOf(old.summary)
	if err == nil {
		l.lastSeen.keep(old.summary.bundleID(), bundle)
		document.Summary += "\n" + bundle.WhenToUse
		document.Body += "\n" + text.Head(bundle.Body, maxSearchedBody)
	}

	l.replace(repository, old, record{old.stamp, old.summary, &searchText{document: document}})
	return true
}
