package resolver

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// parallelCopies bounds memory, since each copy holds a whole archive.
const parallelCopies = 8

// PublishLocked copies the project's locked skills and sets to a registry, from which
// SHELF_MIRROR can install it. It copies what the lock says, never local edits, and
// changes nothing in the project. One skill's failure is in its Publication, and
// stops no other. Of opts, it reads Registry and DryRun.
func (p *Project) PublishLocked(ctx context.Context, opts registry.PublishOptions) ([]*registry.Publication, error) {
	s, err := p.begin(ctx, access{readOnly: true})
	if err != nil {
		return nil, err
	}

	s.unlock() // the rest needs only what was read
	defer s.from.Close()
	if _, err := resolveAsLocked(ctx, s, true); err != nil {
		return nil, err
	}

	names := slices.Concat(s.locked.Names(), s.lockedSets.Names())
	results := make([]*registry.Publication, len(names))
	copier := &lockCopier{session: s, opts: opts}
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(parallelCopies)
	for i, name := range names {
		group.Go(func() error {
			entry := s.locked[name]
			if isSet := i >= len(s.locked); isSet {
				entry = s.lockedSets[name].Entry
			}

			result, err := copier.copy(ctx, name, entry)
			if err != nil {
				result = &registry.Publication{Status: registry.Failed, Reason: err.Error(), Err: err}
			}

			result.Name, results[i] = name, result
			p.opts.Progress("Copying", int(done.Add(1)), len(names))
			return ctx.Err()
		})
	}
	return results, group.Wait()
}

type lockCopier struct {
	*session
	opts registry.PublishOptions
	busy sync.Map // a copy's name to its *sync.Mutex: two sources may have skills of one name
}

func (c *lockCopier) copy(ctx context.Context, name string, entry lock.Entry) (*registry.Publication, error) {
	if entry.Hash == "" {
		return &registry.Publication{Dir: entry.Source.String(), Status: registry.Skipped, Reason: "it is part of the project"}, nil
	}

	locked, err := c.describe(ctx, name, entry)
	if err != nil {
		return nil, err
	}

	held, _ := c.busy.LoadOrStore(locked.Name, &sync.Mutex{})
	turn := held.(*sync.Mutex)
	turn.Lock()
	defer turn.Unlock()
	return c.from.Client.Copy(ctx, locked, c.opts)
}

// describe says what to copy. A registry's skill keeps its own name, which its
// signature and its siblings rely on. Any other goes by its name in the lock.
func (c *lockCopier) describe(ctx context.Context, name string, entry lock.Entry) (locked registry.Locked, err error) {
	locked = registry.Locked{Name: name, Version: entry.Version, Hash: entry.Hash}
	if entry.Traits().Registry {
		locked.Name, locked.Manifest, locked.Tag = entry.Base(), entry.Manifest, entry.Ref
		locked.From, err = c.from.Repository(entry.Source)
		return locked, err
	}

	if entry.Commit != "" {
		locked.Provenance = registry.Provenance{Source: entry.Location, Path: cmp.Or(entry.Dir, "."), Commit: entry.Commit}
	}

	locked.Bundle, err = c.fetch(ctx, name, entry)
	return locked, err
}
