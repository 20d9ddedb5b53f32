package registry

import (
	"context"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/rank"
)

// SearchOptions are those of [Client.Search].
type SearchOptions struct {
	Limit    int    // the most results to return; 0 is all
	CacheDir string // if set, the catalog is kept there, and the next search reads only what changed
}

// A SearchResult is a skill that matches a query.
type SearchResult struct {
	CatalogEntry
	Denied bool `json:"denied,omitempty"` // the catalog lists it, but this user may not read it
}

// Search ranks the names and descriptions in a namespace's [Client.Catalog], best
// first. It also returns how many skills it searched.
func (c *Client) Search(ctx context.Context, namespace, query string, opts SearchOptions) (results []SearchResult, searched int, err error) {
	found, err := c.list(ctx, namespace, true)
	if err != nil {
		return nil, 0, err
	}

	saved := loadCatalog(opts.CacheDir, namespace, found)
	defer saved.save()

	entries, err := c.describeAll(ctx, namespace, found, saved.put)
	if err != nil {
		return nil, 0, err
	}

	results = bestMatches(entries, query, opts.Limit)
	if found.allReadable {
		return results, len(entries), nil
	}

	// An entry that its repository contradicts may have changed without a mark.
	for _, result := range c.checkResults(ctx, results) {
		name := path.Base(result.Repository)
		if _, wasSaved := found.known[name]; !wasSaved {
			continue
		}

		if entry, noted, err := c.describe(ctx, namespace, name, true); err == nil && noted {
			result.CatalogEntry = entry
			saved.put(name, entry)
		}
	}

	allYanked := func(result SearchResult) bool { return result.Name == "" }
	return slices.DeleteFunc(results, allYanked), len(entries), nil
}

func bestMatches(entries []CatalogEntry, query string, limit int) []SearchResult {
	documents := make([]rank.Document, len(entries))
	for i, entry := range entries {
		documents[i] = rank.Document{Title: entry.Name, Summary: entry.Description}
	}

	matches := rank.Build(documents).Search(query)
	if limit > 0 {
		matches = matches[:min(len(matches), limit)]
	}

	results := make([]SearchResult, len(matches))
	for i, match := range matches {
		results[i].CatalogEntry = entries[match.Doc]
	}
	return results
}

// checkResults asks for each result's versions, because some registries set access for
// each repository, whatever the catalog lists. No other failure marks a result as denied.
// It returns the results that do not agree with their versions.
func (c *Client) checkResults(ctx context.Context, results []SearchResult) []*SearchResult {
	outdated := make([]*SearchResult, len(results))

	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i := range results {
		group.Go(func() error {
			result := &results[i]
			repository, err := c.Repository(result.Repository)
			if err != nil {
				return err
			}

			version, err := repository.catalogVersion(ctx)
			result.Denied = fault.Is(err, fault.Denied, fault.Unauthorized)
			agrees := version.Version == result.Version && version.Deprecation == result.Deprecation
			if err == nil && !agrees {
				outdated[i] = result
			}
			return err
		})
	}

	_ = group.Wait() // a result that cannot be checked is shown as it is
	return slices.DeleteFunc(outdated, func(result *SearchResult) bool { return result == nil })
}
