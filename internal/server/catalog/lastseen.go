package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

const (
	maxKeptBytes = 64 << 20

	// downTimeout bounds a visitor's wait for a registry that is known to be down.
	downTimeout = time.Second
)

// ErrUnreachable is wrapped by the error for what a replica cannot read now, and never saw.
var ErrUnreachable = errors.New("the registry does not answer")

// lastSeen is what a replica shows while its registry is down. A folder has none.
type lastSeen struct {
	down    atomic.Bool // the last scan failed
	answers sync.Map    // by question

	mu      sync.Mutex
	bundles map[string]cachedBundle // the summarized version of each repository, while there is room
	size    int
}

// A question is one read of a repository.
type question struct{ repository, kind, subject string }

// Unreachable reports whether this is a replica that is showing what it last saw.
func (l *Library) Unreachable() bool { return l.lastSeen != nil && l.lastSeen.down.Load() }

func (s *lastSeen) scanned(err error) {
	if s != nil {
		s.down.Store(isTransient(err))
	}
}

func (s *lastSeen) bundle(id bundleID) *skill.Bundle {
	if s == nil {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if kept := s.bundles[id.repository]; kept.id == id {
		return kept.bundle
	}
	return nil
}

// keep replaces a repository's bundle.
func (s *lastSeen) keep(id bundleID, bundle *skill.Bundle) {
	if s == nil {
		return
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.size -= s.bundles[id.repository].size
	delete(s.bundles, id.repository)

	if size := sizeOf(bundle); s.size+size <= maxKeptBytes {
		s.bundles[id.repository] = cachedBundle{id, bundle, size}
		s.size += size
	}
}

// A reader reads one repository, and falls back on what was last seen of it.
type reader struct {
	name       string
	repository *registry.Repository
	lastSeen   *lastSeen
	fresh      bool // never fall back
}

// ask returns read's answer, or its last one if the registry cannot be reached.
func ask[T any](ctx context.Context, r *reader, kind, subject string, read func(context.Context) (T, error)) (T, error) {
	if r.lastSeen == nil {
		return read(ctx)
	}

	key := question{r.name, kind, subject}
	stored, _ := r.lastSeen.answers.Load(key)
	last, seen := stored.(T)
	mayFallBack := seen && !r.fresh
	if mayFallBack && r.lastSeen.down.Load() {
		return last, nil
	}

	answer, err := attempt(ctx, r.lastSeen, read)
	switch {
	case err == nil:
		r.lastSeen.answers.Store(key, answer)
	case !isTransient(err):
		r.lastSeen.answers.Delete(key)
	case mayFallBack:
		return last, nil
	}
	return answer, err
}

// attempt runs read, briefly if the registry is known to be down.
func attempt[T any](ctx context.Context, s *lastSeen, read func(context.Context) (T, error)) (T, error) {
	if s == nil {
		return read(ctx)
	}

	if s.down.Load() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, downTimeout)
		defer cancel()
	}

	answer, err := read(ctx)
	if isTransient(err) {
		err = fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return answer, err
}

func (r *reader) Versions(ctx context.Context) ([]registry.Version, error) {
	return ask(ctx, r, "versions", "", r.repository.Versions)
}

func (r *reader) Release(ctx context.Context, tag string) (*registry.Release, error) {
	return ask(ctx, r, "release", tag, func(ctx context.Context) (*registry.Release, error) {
		return r.repository.Release(ctx, tag)
	})
}

func (r *reader) Evaluation(ctx context.Context, version registry.Version, hash string) (registry.Evaluation, error) {
	return ask(ctx, r, "evaluation", version.Tag+" "+hash, func(ctx context.Context) (registry.Evaluation, error) {
		return r.repository.Evaluation(ctx, version, hash)
	})
}

func (r *reader) Signatures(ctx context.Context, manifestDigest string) ([]registry.Signature, error) {
	return ask(ctx, r, "signatures", manifestDigest, func(ctx context.Context) ([]registry.Signature, error) {
		return r.repository.Signatures(ctx, manifestDigest)
	})
}

func (r *reader) Pull(ctx context.Context, layer, name string) (*skill.Bundle, error) {
	if kept := r.lastSeen.bundle(bundleID{r.name, layer, name}); kept != nil {
		return kept, nil
	}

	return attempt(ctx, r.lastSeen, func(ctx context.Context) (*skill.Bundle, error) {
		return r.repository.Pull(ctx, layer, name)
	})
}
