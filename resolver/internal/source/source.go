// Package source fetches skills from registries, git, the web and the disk.
//
// [Sources.Offers] and [Sources.Release] tell what a source has now, and
// [Sources.Fetch] gets one exact version, from the cache if it can. Whatever
// Fetch returns has the content hash that was asked for. Each answer is
// remembered, and everything is safe for concurrent use.
//
// Each kind of source is one kind_NAME.go, and one row of the table in kinds.go.
package source

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source/cache"
	"github.com/shelf-skills/shelf/resolver/internal/source/git"
	"github.com/shelf-skills/shelf/skill"
)

// Parallel is how many skills are fetched at once.
const Parallel = 16

// ParallelFor is how many skills to work on at once, if all come from places like
// this one. The disk needs no waiting, so more than one for each processor only costs memory.
func ParallelFor(source origin.Source) int {
	if source.Traits().OnDisk {
		return min(runtime.GOMAXPROCS(0), Parallel)
	}
	return Parallel
}

// Config says where sources are seen from.
type Config struct {
	Root      string   // relative paths start here
	Workspace []string // skills in these folders are being worked on, so they are linked
	Dirs      home.Dirs
	Network   registry.Options
	Offline   bool
}

// Sources reaches every kind of source for the length of one command.
type Sources struct {
	Config
	Cache  cache.Cache
	Client *registry.Client

	// Credentialed are the addresses that the project's files write with a credential.
	Credentialed []string

	versions  memo[origin.Source, []registry.Version]
	releases  memo[releaseKey, *Release]
	snapshots memo[snapshotKey, *Snapshot]
	parents   memo[string, string] // where the folders above skills really are
	git       repositories
	linked    skill.Loader
	yanked    sync.Map // origin.Source to []registry.Version
	mirrors   func() ([]mirror, error)

	refuse atomic.Pointer[func(origin.Source) error] // see [Sources.Restrict]

	background background
}

// New does no I/O. Call [Sources.Close] when done.
func New(config Config) *Sources {
	s := &Sources{
		Config: config,
		Cache:  cache.Open(config.Dirs.Cache),
		Client: registry.NewClient(config.Network),
		git:    repositories{client: git.NewClient(config.Dirs.Cache, config.Root)},
	}

	s.mirrors = sync.OnceValues(s.readMirrors)
	s.background.closed, s.background.close = context.WithCancel(context.Background())
	return s
}

// A Release is one version of a skill, without its files.
type Release struct {
	origin.Pin
	Folder   string // the name that it installs under
	Set      bool   // it is a set, not a skill
	Requires []skill.Requirement
	Problems []skill.Problem // of a linked skill, which is never fetched
	LeftOut  []skill.LeftOut
	Lacking  []skill.Problem   // Git LFS pointers and empty submodules
	Claim    *registry.Release // what the publisher says, if it is from a registry
}

type releaseKey struct {
	origin.Source
	origin.Track
	version string
}

// Offers lists the versions that a source has now, newest first. A registry
// offers all that are not yanked, and none if it lacks the skill. A ref or a tree
// offers the one that it holds. "" stands for a skill with no version.
func (s *Sources) Offers(ctx context.Context, source origin.Source, track origin.Track) ([]string, error) {
	if err := s.Admit(source); err != nil {
		return nil, err
	}
	return s.readerFor(source).offers(ctx, source, track)
}

// onlyOffer is Offers for a track that leads to exactly one release.
func (s *Sources) onlyOffer(ctx context.Context, source origin.Source, track origin.Track) ([]string, error) {
	release, err := s.Release(ctx, source, track, "")
	if err != nil {
		return nil, err
	}
	return []string{release.Version}, nil
}

// Release describes one of the versions that [Sources.Offers] listed.
func (s *Sources) Release(ctx context.Context, source origin.Source, track origin.Track, version string) (*Release, error) {
	if err := s.Admit(source); err != nil {
		return nil, err
	}

	// Drop what cannot change the answer, so that equal questions are asked once.
	traits := source.Traits()
	if !traits.Registry || track.Ref != "" {
		version = ""
	}
	if !traits.VersionTags {
		track.Range = ""
	}

	return s.releases.get(releaseKey{source, track, version}, func() (*Release, error) {
		return s.readerFor(source).release(ctx, source, track, version)
	})
}

// TagVersions lists the versions that a tree's tags name, newest first.
// It lists none for a kind without version tags.
func (s *Sources) TagVersions(ctx context.Context, source origin.Source) ([]string, error) {
	list := kinds[source.Kind].tagVersions
	if list == nil {
		return nil, nil
	}
	return list(s, ctx, source)
}

// Sibling finds the skill that a bare requirement of source names: in the same
// registry namespace or tree, or beside a lone folder. ok is false if a tree has none.
func (s *Sources) Sibling(ctx context.Context, source origin.Source, track origin.Track, name string) (sibling origin.Source, ok bool, err error) {
	return s.readerFor(source).sibling(ctx, source, track, name)
}

// ID is the same for two spellings of one source.
func (s *Sources) ID(source origin.Source) string {
	if canonical := kinds[source.Kind].canonical; canonical != nil {
		source = canonical(s, source)
	}
	return string(source.Kind) + " " + source.Location + " " + source.Dir
}

// Fetch returns the pinned version of a skill. ref is what led to the pin, and
// name is as for [skill.Parse].
func (s *Sources) Fetch(ctx context.Context, source origin.Source, ref string, pin origin.Pin, name string) (*skill.Bundle, error) {
	if dir := s.Linked(source); dir != "" && pin.Hash == "" {
		return s.linked.Load(dir)
	}
	if bundle := s.Cache.Get(pin.Hash, name); bundle != nil {
		return bundle, nil
	}

	bundle, err := s.download(ctx, source, pin, name)
	if err != nil {
		return nil, err
	}
	if hash := bundle.Hash(); hash != pin.Hash {
		return nil, fault.New(fault.HashMismatch, "%s has the content hash %s, not the expected %s", source, hash, pin.Hash).
			WithHint("if you trust the change, lock what is there now: shelf update %s", name)
	}
	return bundle, s.Cache.Put(pin.Hash, bundle)
}

// Abs makes a path as the user typed it absolute.
func (s *Sources) Abs(location string) string {
	location = filepath.FromSlash(s.Dirs.Expand(location))
	if filepath.IsAbs(location) {
		return filepath.Clean(location)
	}
	return filepath.Join(s.Root, location)
}

// NeedNetwork fails when working offline.
func (s *Sources) NeedNetwork(what fmt.Stringer) error {
	if !s.Offline {
		return nil
	}
	return fault.New(fault.Offline, "%s is needed, and is not in the cache", what).WithHint("run it again without --offline")
}

// A memo computes each key's value once.
type memo[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.calls == nil {
		m.calls = map[K]func() (V, error){}
	}

	call := m.calls[key]
	if call == nil {
		call = sync.OnceValues(compute)
		m.calls[key] = call
	}

	m.mu.Unlock()
	return call()
}

func (m *memo[K, V]) forget(which func(K) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()

	maps.DeleteFunc(m.calls, func(key K, _ func() (V, error)) bool { return which(key) })
}
