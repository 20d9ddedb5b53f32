package catalog

import (
	"context"
	"path"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/internal/base/served"
	"github.com/shelf-skills/shelf/registry"
)

// Listing describes the skills directly in a namespace, whose name the caller has
// checked. It does not wait for the next scan, but reads what has changed. It reports
// false if there is nothing to show, and for a replica, which may lag.
func (l *Library) Listing(ctx context.Context, namespace string, canRead func(string) bool) (served.Listing[registry.CatalogEntry], bool) {
	listing := served.Listing[registry.CatalogEntry]{Skills: map[string]registry.CatalogEntry{}}
	root, inFolder := l.source.(folder)
	if !inFolder {
		return listing, false
	}

	dir, _ := root.locate(namespace)
	names, err := ocilayout.Names(dir)
	if err != nil {
		return listing, false
	}

	for _, name := range names {
		repository := path.Join(namespace, name)
		if name == registry.CatalogRepository || !canRead(repository) {
			continue
		}

		switch summary := l.summaryNow(ctx, repository); {
		case summary == nil:
			listing.Others = append(listing.Others, name)
		case !summary.Yanked:
			listing.Skills[name] = summary.entry()
		}
	}
	return listing, len(listing.Skills)+len(listing.Others) > 0
}

// summaryNow returns nil unless it has a summary of the repository as it is on disk.
func (l *Library) summaryNow(ctx context.Context, repository string) *Summary {
	dir, _ := l.source.locate(repository)
	index, err := ocilayout.Layout(dir).Stamp()
	if err != nil {
		return nil
	}

	now := stamp{index: index}
	if l.record(repository).stamp != now {
		l.read(ctx, repository, now)
	}

	known := l.record(repository)
	if known.stamp != now {
		return nil
	}
	return known.summary
}

func (s *Summary) entry() registry.CatalogEntry {
	return registry.CatalogEntry{
		Name:        s.Name,
		Repository:  s.Repository,
		Version:     s.Version,
		Description: s.Description,
		Tokens:      s.Tokens,
		Deprecation: s.Deprecation,
		Set:         s.Set,
		Evaluation:  s.Evaluation,
	}
}
