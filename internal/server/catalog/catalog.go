// Package catalog is what a server knows of the skills in a folder registry or
// an upstream one: a searchable summary of each, and their versions on demand.
//
// Start with [Open]. Repositories are named by their whole path on the server,
// such as team/notes. Every list takes a canRead function and shows nothing that
// it refuses; a caller that names a repository checks that one itself.
//
// Everything is held in memory and rebuilt from the registry, which is only read.
package catalog

import (
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/server/upstream"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

const (
	parallelReads = 8
	minScanPause  = 2 * time.Second
	pauseFactor   = 20 // the pause is this many times as long as the last scan
	savePause     = time.Minute
	changeTimeout = 10 * time.Second
)

// Options say which registry to describe.
type Options struct {
	Location  string // an absolute folder, or an upstream host[/namespace]
	Network   registry.Options
	CacheFile string // optional: where to keep a folder's summaries, for a quicker start

	// Journaled, if set, says who published a manifest, and when.
	Journaled func(repository, manifestDigest string) (Publication, bool)
}

// A Summary describes a skill by its newest version that is not yanked.
type Summary struct {
	Repository  string
	Name        string
	Description string
	Version     string
	Yanked      bool // every version is, and Version is the newest of them
	Set         bool // it is a set of skills
	Tokens      index.Tokens
	Requires    []skill.Requirement
	Deprecation registry.Deprecation
	Evaluation  registry.Evaluation
	Published   Publication
	layer       string
	manifest    string
}

// A source is where repositories are kept.
type source interface {
	// scan lists the repositories, each with a stamp that changes when it does.
	scan(ctx context.Context) (map[string]stamp, error)
	// locate spells a repository for the registry package, unless it is outside the source.
	locate(repository string) (string, bool)
	// written is when a manifest was stored, or zero if the source does not say.
	written(repository, manifestDigest string) time.Time
}

// A record is a repository as it was last read. One that holds no skill has no summary or text.
type record struct {
	stamp   stamp
	summary *Summary
	text    *searchText
}

// A Library is safe for concurrent use.
type Library struct {
	client    *registry.Client
	source    source
	cacheFile string
	journaled func(repository, manifestDigest string) (Publication, bool)
	bundles   bundleCache
	exports   sync.Map  // of Export, by content
	lastSeen  *lastSeen // nil for a folder

	// reading orders the reads of a repository, so that an old one never replaces a newer.
	reading keyedMutex

	stopWatching context.CancelFunc
	watching     sync.WaitGroup

	mu      sync.Mutex
	records map[string]record
	view    *view
	stale   bool // view lags behind records
	unsaved bool // cacheFile lags behind records
}

// Open reads the registry, and keeps watching it until ctx ends or it is closed.
func Open(ctx context.Context, opts Options) (*Library, error) {
	l := &Library{client: registry.NewClient(opts.Network), journaled: opts.Journaled, records: map[string]record{}, view: &view{}}
	if filepath.IsAbs(opts.Location) {
		l.source, l.cacheFile = folder(opts.Location), opts.CacheFile
		l.load()
	} else {
		behind, err := upstream.Open(opts.Location, opts.Network)
		if err != nil {
			return nil, err
		}
		l.source = remote{l.client, behind}
		l.lastSeen = &lastSeen{bundles: map[string]cachedBundle{}}
	}

	if _, err := l.refresh(ctx); err != nil {
		return nil, err
	}

	l.readBodies(ctx)
	l.save()
	ctx, l.stopWatching = context.WithCancel(ctx)
	l.watching.Go(func() { l.watch(ctx) })
	return l, nil
}

// Close stops watching the registry, waits for a scan that is under way, and saves what was read.
func (l *Library) Close() {
	l.stopWatching()
	l.watching.Wait()
	l.save()
}

// Changed reads a repository again, so that the next search shows a write to it.
func (l *Library) Changed(repository string) {
	ctx, cancel := context.WithTimeout(context.Background(), changeTimeout)
	defer cancel()
	l.read(ctx, repository, stamp{})
	l.readBody(ctx, repository)
}

func (l *Library) watch(ctx context.Context) {
	for pause, savedAt := minScanPause, time.Now(); ; {
		// Bodies are read in the pause between scans.
		nextScan := time.Now().Add(pause)
		for more := !l.Unreachable(); more && time.Now().Before(nextScan); {
			more = l.readBodies(ctx)
		}

		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(nextScan)):
		}

		took, err := l.refresh(ctx)
		pause = max(minScanPause, pauseFactor*took)
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot list the registry; showing what was last seen", "error", err)
		}

		if time.Since(savedAt) > savePause {
			l.save()
			savedAt = time.Now()
		}
	}
}

// refresh reads the repositories that have changed. It returns how long the scan for
// them took.
func (l *Library) refresh(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	found, err := l.source.scan(ctx)
	l.lastSeen.scanned(err)
	if err != nil {
		return 0, err
	}

	took := time.Since(start)

	l.mu.Lock()
	for repository, known := range l.records {
		// One that is not listed is read too: it may have been written since the scan.
		if now, listed := found[repository]; !listed {
			found[repository] = stamp{}
		} else if now == known.stamp {
			delete(found, repository)
		}
	}

	l.mu.Unlock()

	var group errgroup.Group
	group.SetLimit(parallelReads)
	for repository, now := range found {
		group.Go(func() error {
			l.read(ctx, repository, now)
			return ctx.Err()
		})
	}
	return took, group.Wait()
}

// read updates a repository's record. After a transient failure the old record stays,
// so the next scan tries again.
func (l *Library) read(ctx context.Context, repository string, now stamp) {
	defer l.reading.lock(repository)()
	summary, err := l.summarize(ctx, repository)
	if isTransient(err) {
		if ctx.Err() == nil {
			slog.Warn("cannot read a repository", "repository", repository, "error", err)
		}
		return
	}

	old := l.record(repository)
	next := record{stamp: now, summary: summary}
	if summary != nil {
		summary.Published = l.publicationOf(summary, old.summary)
		next.text = textOf(summary, old)
	}

	l.replace(repository, old, next)
}

func (l *Library) record(repository string) record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.records[repository]
}

// replace needs the repository's lock to have been held since old was looked up.
func (l *Library) replace(repository string, old, next record) {
	if reflect.DeepEqual(old.summary, next.summary) {
		next.summary = old.summary
	}

	l.mu.Lock()
	defer l.mu.Unlock()

	if next.summary != old.summary || next.text != old.text {
		l.stale = true
	}
	if next.summary != nil || old.summary != nil {
		l.unsaved = true
	}

	if next == (record{}) {
		delete(l.records, repository)
	} else {
		l.records[repository] = next
	}
}

func (l *Library) summarize(ctx context.Context, repository string) (*Summary, error) {
	opened, err := l.open(repository)
	if err != nil {
		return nil, err
	}

	opened.fresh = true // an old answer would be recorded as the new one
	versions, err := versionsOf(ctx, opened, repository)
	if err != nil {
		return nil, err
	}

	shown := Newest(versions)
	release, err := opened.Release(ctx, shown.Tag)
	if err != nil {
		return nil, err
	}

	evaluation, err := opened.Evaluation(ctx, shown, release.Hash)
	if err != nil {
		return nil, err
	}

	return &Summary{
		Repository: repository, Name: release.Name, Description: release.Description, Version: shown.Version,
		Yanked: shown.Yanked, Tokens: release.Tokens, Requires: release.Requires, layer: release.Layer,
		Deprecation: shown.Deprecation,
		Set:         release.Set,
		Evaluation:  evaluation,
		manifest:    release.Manifest,
	}, nil
}
