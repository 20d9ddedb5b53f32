package registry

import (
	"context"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/diskcache"
)

// A list of tags does not say which of them have moved. So whoever replaces a catalog's
// entry then adds a mark: the tag _changed.SKILL.RANDOM. An entry that was read after
// its marks were listed holds for as long as they stay the same.
const markPrefix = "_changed."

const (
	// maxEntryAge limits the harm of a change that left no mark.
	maxEntryAge  = 24 * time.Hour
	maxSavedSize = 256 << 20
)

// markedName stands for a skill in a mark, where a long name would not fit.
func markedName(name string) string { return diskcache.Key(name)[:16] }

// usesMarks is false for shelf serve, which describes its skills itself. The host must have answered.
func (c *Client) usesMarks(host string) bool { return c.served.Kind(host) == "" }

// setEntry writes the catalog's entry for r, and marks it if it replaces another.
func (r *Repository) setEntry(ctx context.Context, note blob) error {
	catalog, name := r.catalog(), path.Base(r.location)
	replaced, err := catalog.replaceNote(ctx, note, name)
	if err != nil || !replaced {
		return err
	}

	remote, ok := catalog.store.(remoteStore)
	if !ok || !remote.client.usesMarks(remote.host) {
		return nil
	}
	return catalog.putNote(ctx, note, markPrefix+markedName(name)+"."+rand.Text()[:10])
}

// marksIn joins the marks of each skill, by its [markedName].
func marksIn(tags []string) map[string]string {
	marks := map[string]string{}
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if mark, ok := strings.CutPrefix(tag, markPrefix); ok {
			name, random, _ := strings.Cut(mark, ".")
			marks[name] += random
		}
	}
	return marks
}

// A savedEntry is a catalog's entry as an earlier search read it.
type savedEntry struct {
	Entry CatalogEntry `json:"entry"` // zero if every version is yanked
	Marks string       `json:"marks,omitempty"`
	Read  time.Time    `json:"read"`
}

// A savedCatalog keeps a namespace's entries from one search to the next.
type savedCatalog struct {
	file    diskcache.Entry
	marks   map[string]string
	entries map[string]savedEntry // those that still hold, by name
	changed bool
}

// loadCatalog adds to found the saved entries that still hold.
func loadCatalog(cacheDir, namespace string, found *contents) *savedCatalog {
	saved := &savedCatalog{marks: found.marks, entries: map[string]savedEntry{}}
	if found.marks == nil {
		return saved
	}

	saved.file = diskcache.At(cacheDir, "catalogs-v1", diskcache.Key(namespace)).Private()
	earlier, _ := diskcache.Load[map[string]savedEntry](saved.file, maxSavedSize)
	for _, name := range found.cataloged {
		old, ok := earlier[name]
		if ok && old.Marks == found.marks[markedName(name)] && time.Since(old.Read).Abs() < maxEntryAge {
			saved.entries[name] = old
			found.known[name] = old.Entry
		}
	}

	saved.changed = len(saved.entries) != len(earlier)
	return saved
}

func (s *savedCatalog) put(name string, entry CatalogEntry) {
	s.entries[name] = savedEntry{Entry: entry, Marks: s.marks[markedName(name)], Read: time.Now()}
	s.changed = true
}

func (s *savedCatalog) save() {
	if s.changed && s.marks != nil {
		_ = diskcache.Save(s.file, s.entries) // a failure costs only time
	}
}
