package registry

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// CatalogRepository is the repository, beside a namespace's skills, that has one
// tag for each of them. No skill can have this name.
const CatalogRepository = "shelf-catalog"

// A CatalogEntry is what a publisher says of a skill's newest version that is not
// yanked. That is a pre-release only if there is nothing else.
type CatalogEntry struct {
	Name        string       `json:"name"`
	Repository  string       `json:"repository"` // as [Client.Repository] takes it
	Version     string       `json:"version"`    // empty if there is none
	Description string       `json:"description"`
	Tokens      index.Tokens `json:"tokens,omitzero"` // zero if another tool published it

	Deprecation Deprecation `json:"deprecation,omitzero"`
	Set         bool        `json:"set,omitempty"` // it is a set of skills
	Evaluation  Evaluation  `json:"evaluation,omitzero"`
}

// Catalog describes the skills that [Client.Names] lists, in that order, without
// downloading any. It leaves out a repository that holds no readable skill, or
// only yanked versions.
func (c *Client) Catalog(ctx context.Context, namespace string) ([]CatalogEntry, error) {
	found, err := c.list(ctx, namespace, true)
	if err != nil {
		return nil, err
	}
	return c.describeAll(ctx, namespace, found, func(string, CatalogEntry) {})
}

// contents are what listing a namespace tells of it.
type contents struct {
	names       []string                // in order
	cataloged   []string                // those with an entry in the catalog, in order
	known       map[string]CatalogEntry // the entries that need not be read
	marks       map[string]string       // see [marksIn]; nil where none are kept
	allReadable bool                    // the server listed only what this user may read
}

// describeAll reads the entries that are not known. It calls noted, one call at a
// time, with those that came from the catalog.
func (c *Client) describeAll(ctx context.Context, namespace string, found *contents, noted func(name string, entry CatalogEntry)) ([]CatalogEntry, error) {
	var mu sync.Mutex
	entries := make([]CatalogEntry, len(found.names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, name := range found.names {
		if entry, ok := found.known[name]; ok {
			entries[i] = entry
			continue
		}

		group.Go(func() error {
			_, hasEntry := slices.BinarySearch(found.cataloged, name)
			entry, fromCatalog, err := c.describe(ctx, namespace, name, hasEntry)
			entries[i] = entry
			if fromCatalog {
				mu.Lock()
				defer mu.Unlock()
				noted(name, entry)
			}

			if fault.Withheld(err) || isUnreadable(err) {
				return nil
			}
			return err
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry CatalogEntry) bool { return entry.Name == "" }), nil
}

func isUnreadable(err error) bool {
	return err != nil && fault.Is(err, fault.NotASkill, fault.BadArtifact, fault.NewerFormat)
}

// describe returns the zero entry if every version is yanked. It also reports whether
// the catalog gave the answer, and not the skill's repository.
func (c *Client) describe(ctx context.Context, namespace, name string, hasEntry bool) (CatalogEntry, bool, error) {
	repository, err := c.repositoryOf(namespace, name)
	if err != nil {
		return CatalogEntry{}, false, err
	}

	if hasEntry {
		fields, err := repository.catalog().note(ctx, entryType, name)
		if entry, ok := parseEntry(fields, repository.location); ok {
			return entry, true, nil
		} else if err != nil && !fault.Withheld(err) && !isUnreadable(err) {
			return CatalogEntry{}, false, err
		}
	}

	version, err := repository.catalogVersion(ctx)
	if err != nil {
		return CatalogEntry{}, false, err
	}

	entry, err := repository.entryAt(ctx, version)
	return entry, false, err
}

// Names lists, in order, the last segments of the skills' repositories directly in
// host/namespace or in the folder registry at an absolute path. It joins the
// namespace's catalog with the host's list of repositories, where that is allowed.
func (c *Client) Names(ctx context.Context, namespace string) ([]string, error) {
	found, err := c.list(ctx, namespace, false)
	if err != nil {
		return nil, err
	}
	return found.names, nil
}

// list finds a namespace's skills. With described, it takes their entries too from a
// server that sends them along, and may then leave out those that are wholly yanked.
func (c *Client) list(ctx context.Context, namespace string, described bool) (*contents, error) {
	if !filepath.IsAbs(namespace) {
		return c.listRemote(ctx, namespace, described)
	}

	names, err := ocilayout.Names(namespace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound("the registry " + namespace)
	}
	return &contents{names: slices.DeleteFunc(names, func(name string) bool { return name == CatalogRepository })}, err
}

func (c *Client) listRemote(ctx context.Context, namespace string, described bool) (*contents, error) {
	host, prefix, err := splitNamespace(namespace)
	if err != nil {
		return nil, err
	}

	registry, err := c.registry(host)
	if err != nil {
		return nil, err
	}
	if prefix != "" {
		prefix += "/"
	}

	var tags []string
	var whole *listing
	var catalogErr error
	catalog := remoteStore{client: c, host: host, path: prefix + CatalogRepository}
	if described {
		tags, whole, catalogErr = catalog.tagsOrListing(ctx)
	} else {
		tags, catalogErr = catalog.tags(ctx)
	}

	if whole != nil {
		return c.contentsOf(namespace, whole)
	}
	if catalogErr != nil && !fault.Withheld(catalogErr) {
		return nil, catalogErr
	}

	cataloged := skillSegments(tags, "")
	repositories, err := hostList{pages: registry.Repositories, prefix: prefix, hasCatalog: len(cataloged) > 0}.read(ctx)
	err = c.explain(err, host, "the list of repositories")
	if err == nil || (len(cataloged) > 0 && ctx.Err() == nil) {
		names := slices.Concat(cataloged, skillSegments(repositories, prefix))
		if len(names) == 0 && fault.Is(catalogErr, fault.Unauthorized) { // it may only seem empty
			return nil, catalogErr
		}

		slices.Sort(names)
		found := &contents{names: slices.Compact(names), cataloged: cataloged, known: map[string]CatalogEntry{}}
		if c.usesMarks(host) {
			found.marks = marksIn(tags)
		}
		return found, nil
	}

	if !fault.Withheld(err) {
		return nil, err
	}
	if fault.Is(catalogErr, fault.Unauthorized, fault.Denied) {
		code := fault.NoCatalog
		if fault.Is(err, fault.Unauthorized) {
			code = fault.Unauthorized
		}

		return nil, fault.New(code, "%s/%s%s is private or missing, and %s does not let you list its repositories", host, prefix, CatalogRepository, host).
			WithHint("run shelf login %s, or name each skill in full: %s/%sNAME\nits owner can make %s public; on GHCR it is a package of its own, and starts private", host, host, prefix, CatalogRepository)
	}
	if fault.Is(err, fault.Unauthorized) && !fault.Is(catalogErr, fault.NotFound) {
		return nil, fault.New(fault.Unauthorized, "%s does not let you list its repositories", host).
			WithHint("run shelf login %s, or name each skill in full: %s/%sNAME", host, host, prefix)
	}

	return nil, fault.New(fault.NoCatalog, "%s has no catalog, and %s does not let you list its repositories", namespace, host).
		WithHint("name each skill in full: %s/%sNAME; publishing a skill again puts it in the catalog", host, prefix)
}

func skillSegments(listed []string, prefix string) []string {
	var names []string
	for _, each := range listed {
		if name, ok := strings.CutPrefix(each, prefix); ok && validSegment(name) && name != CatalogRepository {
			names = append(names, name)
		}
	}

	slices.Sort(names)
	return names
}
