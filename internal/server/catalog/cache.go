package catalog

import (
	"hash/crc32"
	"slices"
	"sync"

	"github.com/shelf-skills/shelf/skill"
)

const (
	maxCachedBytes   = 48 << 20
	maxCachedBundles = 256
)

// A bundleCache keeps the bundles that were used last.
type bundleCache struct {
	mu      sync.Mutex
	entries []cachedBundle // least recently used first
	size    int
}

type cachedBundle struct {
	id     bundleID
	bundle *skill.Bundle
	size   int
}

func (c *bundleCache) find(id bundleID) int {
	return slices.IndexFunc(c.entries, func(entry cachedBundle) bool { return entry.id == id })
}

func (c *bundleCache) get(id bundleID) *skill.Bundle {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.find(id)
	if i < 0 {
		return nil
	}

	entry := c.entries[i]
	c.entries = append(slices.Delete(c.entries, i, i+1), entry)
	return entry.bundle
}

func sizeOf(bundle *skill.Bundle) int {
	size := 0
	for _, file := range bundle.Files {
		size += len(file.Path) + cap(file.Data)
	}
	return size
}

func (c *bundleCache) put(id bundleID, bundle *skill.Bundle) {
	size := sizeOf(bundle)

	c.mu.Lock()
	defer c.mu.Unlock()
	if size > maxCachedBytes || c.find(id) >= 0 {
		return
	}

	c.entries, c.size = append(c.entries, cachedBundle{id, bundle, size}), c.size+size
	for c.size > maxCachedBytes || len(c.entries) > maxCachedBundles {
		c.size -= c.entries[0].size
		c.entries = slices.Delete(c.entries, 0, 1)
	}
}

// A keyedMutex is a lock for each name. Some names share one.
type keyedMutex [256]sync.Mutex

func (k *keyedMutex) lock(name string) (unlock func()) {
	mu := &k[byte(crc32.ChecksumIEEE([]byte(name)))]
	mu.Lock()
	return mu.Unlock
}
