package registry

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry/internal/checkout"
	"github.com/shelf-skills/shelf/skill"
)

// FileChanges compare a version's files with those of the version that users would update from.
type FileChanges struct {
	Since     string   `json:"since"`
	Added     []string `json:"added,omitempty"`
	Changed   []string `json:"changed,omitempty"`
	Gone      []string `json:"gone,omitempty"`
	Unchanged int      `json:"unchanged"`
}

func compareFiles(since string, before, after *skill.Bundle) *FileChanges {
	changes := &FileChanges{Since: since}
	old, now := filesByPath(before), filesByPath(after)
	for _, file := range after.Files {
		switch was := old[file.Path]; {
		case was == nil:
			changes.Added = append(changes.Added, file.Path)
		case was.Exec != file.Exec || !bytes.Equal(was.Data, file.Data):
			changes.Changed = append(changes.Changed, file.Path)
		default:
			changes.Unchanged++
		}
	}

	for _, file := range before.Files {
		if now[file.Path] == nil {
			changes.Gone = append(changes.Gone, file.Path)
		}
	}
	return changes
}

// Gone lists the skills that a registry still offers and the tree at dir no longer
// has. present is what [Client.PublishAll] returned for it. It leaves out those that
// are deprecated, and those whose provenance puts them in another tree.
func (c *Client) Gone(ctx context.Context, registry, dir string, present []*Publication) ([]CatalogEntry, error) {
	entries, err := c.Catalog(ctx, registry)
	if errors.Is(err, ErrNotFound) || fault.Is(err, fault.NoCatalog) { // nothing is published there yet
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	inTree := map[string]bool{}
	for _, publication := range present {
		inTree[publication.Name] = true
	}

	entries = slices.DeleteFunc(entries, func(e CatalogEntry) bool { return inTree[e.Name] || e.Deprecation.Deprecated })
	var tree Provenance
	tree.Source, tree.Path = new(checkout.Finder).Locate(ctx, dir)

	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i, entry := range entries {
		group.Go(func() error {
			repository, err := c.Repository(entry.Repository)
			if err != nil {
				return err
			}

			release, err := repository.Release(ctx, entry.Version)
			if err != nil || !tree.mayHold(release.Provenance) { // what cannot be read is someone else's
				entries[i] = CatalogEntry{}
			}
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(e CatalogEntry) bool { return e.Name == "" }), nil
}

// mayHold reports whether a skill may have been published from the tree at p.
func (p Provenance) mayHold(published Provenance) bool {
	if published.Source != "" && published.Source != p.Source {
		return false
	}
	return published.Path == "" || p.Path == "." || strings.HasPrefix(published.Path+"/", p.Path+"/")
}
