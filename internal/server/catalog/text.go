package catalog

import (
	"context"
	"log/slog"
	"path"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// maxSearchedBody is how many characters of a body are searched.
const maxSearchedBody = 256 << 10

// A searchText is what a skill is found by. A view knows it by its address, and
// empties it once it is indexed, so that no body stays in memory.
type searchText struct {
	document rank.Document
	partial  bool // the body could not be fetched, and is worth another try
}

// readText gives the ranker the fields that shelf search gives it, and the
// namespace. It downloads nothing if old already has the same text.
func (l *Library) readText(ctx context.Context, summary *Summary, old record) *searchText {
	sameText := old.summary != nil && old.summary.bundleID() == summary.bundleID() && old.summary.Description == summary.Description
	if sameText && !old.text.partial {
		return old.text
	}

	document := rank.Document{Title: summary.Name, Summary: summary.Description, Body: path.Dir(summary.Repository)}
	bundle, err := l.pull(ctx, summary.bundleID()) // reading everything would flush the cache
	if err != nil {
		if sameText && isTransient(err) {
			return old.text
		}
		if ctx.Err() == nil {
			slog.Warn("cannot read a skill's text; it is found by its name and description", "repository", summary.Repository, "error", err)
		}
		return &searchText{document: document, partial: isTransient(err)}
	}

	l.lastSeen.keep(summary.bundleID(), bundle)

	document.Summary += "\n" + bundle.WhenToUse
	document.Body += "\n" + text.Head(bundle.Body, maxSearchedBody)
	return &searchText{document: document}
}
