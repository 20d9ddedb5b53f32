package graph

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// preferCopyOfLocked puts first among n's offers the version that is locked from
// another registry, if n's has the same content. So a project that moves to a
// copy of its registry keeps its versions.
func (g *graph) preferCopyOfLocked(ctx context.Context, n *node) error {
	former, ok := g.lockedElsewhere(n)
	if !ok {
		return nil
	}

	_, yanked := g.sources.Yank(n.source, former.Version) // a yank spares a lock
	if !yanked && !slices.Contains(n.offers, former.Version) {
		return nil
	}

	release, err := g.sources.Release(ctx, n.source, n.track, former.Version)
	if err != nil {
		return fmt.Errorf("%s: %w", g.Name(n.id), err)
	}

	if release.Hash == former.Hash {
		others := slices.DeleteFunc(n.offers, func(version string) bool { return version == former.Version })
		n.offers = slices.Insert(others, 0, former.Version)
	}
	return nil
}

// lockedElsewhere finds n's skill in the lock under another registry, unless it is being updated.
func (g *graph) lockedElsewhere(n *node) (lock.Entry, bool) {
	followsVersions := n.source.Traits().Registry && n.track.Ref == ""
	if !followsVersions || g.lockedAs[n.id] != "" {
		return lock.Entry{}, false
	}

	folder := g.Name(n.id)
	entry := g.Lock[folder]
	sameSkill := entry.Traits().Registry && entry.Base() == n.source.Base()
	return entry, sameSkill && !g.Refresh[folder]
}

// rankOfUnoffered is the place among n's offers of a locked version that is not
// one of them. It is the last resort, unless a mirror merely lags behind the lock.
func (g *graph) rankOfUnoffered(ctx context.Context, n *node) int {
	older := slices.IndexFunc(n.offers, origin.Matcher("<"+n.locked.Version))
	if older >= 0 && g.sources.MirrorLags(ctx, n.source, n.locked.Version) {
		return older
	}
	return len(n.offers)
}
