package resolver

import (
	"errors"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/resolver/internal/source/cache"
)

// A CacheSize is an amount of cached data.
type CacheSize struct {
	Entries int   `json:"entries"`
	Bytes   int64 `json:"bytes"`
}

func (s *CacheSize) add(entry cache.Entry) {
	s.Entries++
	s.Bytes += entry.Bytes
}

// A CacheReport describes the cache that all of a user's projects share.
type CacheReport struct {
	Dir string `json:"dir"`
	CacheSize
}

// Cache measures the user's cache.
func Cache() (*CacheReport, error) {
	dir, entries, err := scanCache()
	if err != nil {
		return nil, err
	}

	report := &CacheReport{Dir: dir}
	for _, entry := range entries {
		report.add(entry)
	}
	return report, nil
}

// PruneOptions are those of [PruneCache].
type PruneOptions struct {
	// OlderThan is how long an entry must have gone unused; 0 takes them all.
	// Use is recorded at most once a day.
	OlderThan time.Duration
	DryRun    bool
}

// A PruneReport tells what was removed from the cache, or would be.
type PruneReport struct {
	Dir     string    `json:"dir"`
	DryRun  bool      `json:"dry_run"`
	Removed CacheSize `json:"removed"`
	Kept    CacheSize `json:"kept"`
	Busy    int       `json:"busy"` // of the kept entries, those that a running shelf may be working in
}

// PruneCache removes unused entries and abandoned temporary files. It is safe
// while others install: what they miss, they fetch again.
func PruneCache(opts PruneOptions) (*PruneReport, error) {
	dir, entries, err := scanCache()
	if err != nil {
		return nil, err
	}

	report := &PruneReport{Dir: dir, DryRun: opts.DryRun}
	var failures []error
	for _, entry := range entries {
		if busy := entry.Busy(); busy || !entry.Stale(opts.OlderThan) {
			report.Kept.add(entry)
			if busy {
				report.Busy++
			}
			continue
		}

		report.Removed.add(entry)
		if !opts.DryRun {
			if err := entry.Remove(); err != nil {
				failures = append(failures, err)
			}
		}
	}

	if len(failures) > 0 {
		return nil, fault.New(fault.Cache, "could not remove %d of %d cache entries: %w", len(failures), report.Removed.Entries, errors.Join(failures[:min(len(failures), 3)]...)).
			WithHint("check who owns %s", dir)
	}
	return report, nil
}

func scanCache() (string, []cache.Entry, error) {
	dirs, err := home.Find()
	if err != nil {
		return "", nil, err
	}

	entries, err := cache.Scan(dirs.Cache)
	if err != nil {
		return "", nil, fault.New(fault.Cache, "cannot read the cache: %w", err).WithHint("it is safe to delete %s", dirs.Cache)
	}
	return dirs.Cache, entries, nil
}
