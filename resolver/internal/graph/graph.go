// Package graph turns a manifest and a lock into the next lock.
//
// It shows sources to the solver as packages, and moves as little as it can. At
// first a locked skill offers only its locked version, so a lock that still
// fits costs no request. Only if that fails do more skills offer all of theirs.
package graph

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/solve"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A Request says what to resolve.
type Request struct {
	Roots   map[string]manifest.Entry // by folder, each with its Location
	Lock    lock.Lock
	Hosts   []string        // OCI hosts that the manifest names
	Refresh map[string]bool // folders whose locked version is not to be preferred
	Keep    map[string]bool // folders that stay at their locked version, whatever else moves
	Newest  bool            // move other skills where that lets those in Refresh be newer
	Frozen  bool            // use the lock alone

	// Replacing are the roots that stand in for a set's member, also where a sibling requires it.
	Replacing map[string]bool
}

// A Result is the next lock, and what was learned on the way.
type Result struct {
	Lock     lock.Lock
	Fresh    map[string]*source.Release // by folder, those not taken from the old lock
	HeldBack []HeldBack
}

// HeldBack is a refreshed skill that is not at the newest version in its range.
type HeldBack struct{ Name, Newest, Why string }

// errStale is wrapped by the error for a lock that a frozen request cannot use.
var errStale = errors.New(lock.FileName + " does not match " + manifest.FileName)

// Stale explains why the lock does not match.
func Stale(why string) error {
	return fault.Check(fault.StaleLock, "%w: %s", errStale, why).WithHint("run shelf install, and commit %s", lock.FileName)
}

type graph struct {
	Request
	sources  *source.Sources
	nodes    map[string]*node
	lockedAs map[string]string // source ID to folder
	roots    []solve.Requirement

	prefetches sync.WaitGroup
	queue      queue
}

// Resolve picks one version of each skill.
func Resolve(ctx context.Context, sources *source.Sources, request Request) (*Result, error) {
	g := &graph{Request: request, sources: sources, nodes: map[string]*node{}, lockedAs: map[string]string{}}
	for name, entry := range g.Lock {
		id := sources.ID(entry.Source)
		sortsFirst := g.lockedAs[id] == "" || name < g.lockedAs[id]
		if sortsFirst && g.locatesSiblings(name, entry) {
			g.lockedAs[id] = name
		}
	}

	if err := g.addRoots(ctx); err != nil {
		return nil, err
	}

	picked, err := g.solve(ctx)
	if conflict, ok := errors.AsType[*solve.NoSolutionError](err); ok {
		if g.Frozen {
			return nil, Stale("\n" + conflict.Error())
		}

		if err := g.stuckOnRecalled(conflict); err != nil {
			return nil, err
		}

		hint := "change a range in " + manifest.FileName + ", or remove one of these skills"
		if slices.ContainsFunc(slices.Collect(maps.Values(g.nodes)), func(n *node) bool { return n.missing }) {
			hint = "a name under shelf.requires in a SKILL.md must be that of a skill in the same tree\nor " + hint
		}
		return nil, fault.New(fault.NoSolution, "no set of versions fits:\n%w%s", conflict, g.describeYanks()).WithHint("%s", hint)
	}
	if err != nil {
		return nil, err
	}

	result, err := g.result(picked)
	if err == nil && g.Newest {
		result.HeldBack, err = g.explainHeldBack(ctx, picked)
	}

	// Every fetch that was started is remembered, so none may be cut short.
	g.prefetches.Wait()
	return result, err
}

// describeYanks lists the newest yanked versions, one a line. The solver is never offered them.
func (g *graph) describeYanks() string {
	const limit = 3

	g.prefetches.Wait()
	var lines strings.Builder
	for _, id := range slices.Sorted(maps.Keys(g.nodes)) {
		yanked := g.sources.Yanked(g.nodes[id].source)
		for _, version := range yanked[:min(len(yanked), limit)] {
			lines.WriteString("\n" + source.SayYanked(g.Name(id), version))
		}
	}
	return lines.String()
}

func (g *graph) addRoots(ctx context.Context) error {
	names := slices.Sorted(maps.Keys(g.Roots))
	var kept, moving []solve.Requirement
	var nodes []*node
	for _, name := range names {
		entry := g.Roots[name]
		n := g.node(entry.Source, entry.Track, name)
		if n.folder != name {
			return fault.New(fault.DuplicateSource, "%s and %s in %s are both %s", n.folder, name, manifest.FileName, entry.Source).
				WithHint("a project holds one version of each skill; delete one of the two lines")
		}

		requirement := solve.Requirement{Package: n.id, Range: entry.Range, Allows: n.allows(entry.Range, false)}
		if n.locked != nil && !requirement.Allows(n.locked.Version) {
			n.locked = nil
		}

		if n.keepsLocked() {
			kept = append(kept, requirement)
		} else {
			moving = append(moving, requirement)
		}

		nodes = append(nodes, n)
	}

	// The solver favours the earlier roots.
	g.roots = slices.Concat(kept, moving)
	if g.Newest {
		g.roots = slices.Concat(moving, kept)
	}

	for _, n := range nodes {
		g.prefetch(ctx, n, n.track.Range)
	}
	return nil
}

// solve widens the choice step by step: first to what changed skills require,
// and as a last resort to everything.
func (g *graph) solve(ctx context.Context) (map[string]string, error) {
	for {
		picked, err := solve.Solve(ctx, g, g.roots)
		_, conflict := errors.AsType[*solve.NoSolutionError](err)
		heldBack := err == nil && g.Newest && len(g.behind(picked)) > 0
		worthRetrying := conflict || heldBack
		if g.Frozen || !worthRetrying {
			return picked, err
		}

		widened := g.widen(ctx, func(n *node) bool { return n.wanted })
		if !widened && conflict {
			widened = g.widen(ctx, func(*node) bool { return true })
		}
		if !widened {
			return picked, err
		}
	}
}

// widen lets the chosen locked skills offer all their versions, and reports whether there were any.
func (g *graph) widen(ctx context.Context, which func(*node) bool) bool {
	widened := false
	for _, n := range g.nodes {
		if n.keepsLocked() && !n.widened && !g.Keep[n.folder] && which(n) {
			n.widened, widened = true, true
			g.prefetch(ctx, n, n.track.Range)
		}
	}
	return widened
}

// behind lists the refreshed skills whose newest version was passed over.
func (g *graph) behind(picked map[string]string) []*node {
	var nodes []*node
	for id, version := range picked {
		if n := g.nodes[id]; n.refresh && n.newest() != version {
			nodes = append(nodes, n)
		}
	}

	slices.SortFunc(nodes, func(a, b *node) int { return strings.Compare(a.id, b.id) })
	return nodes
}

func (g *graph) explainHeldBack(ctx context.Context, picked map[string]string) ([]HeldBack, error) {
	const limit = 20 // each costs a whole solve
	var held []HeldBack
	for i, n := range g.behind(picked) {
		newest := n.newest()
		why := "it would hold back another skill"
		if i >= limit {
			why = "shelf update " + g.Name(n.id) + " says why"
		} else {
			trial := solve.Requirement{Package: n.id, Range: newest, Allows: func(v string) bool { return v == newest }}
			_, err := solve.Solve(ctx, g, append([]solve.Requirement{trial}, g.roots...))
			if conflict, ok := errors.AsType[*solve.NoSolutionError](err); ok {
				why = withoutTrial(conflict.Error(), "the project requires "+g.Name(n.id)+" "+newest)
			} else if err != nil {
				return nil, err
			}
		}

		held = append(held, HeldBack{Name: g.Name(n.id), Newest: newest, Why: why})
	}

	return held, nil
}

func withoutTrial(explanation, trial string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(explanation, "\n"), func(line string) bool { return line == trial }), "\n")
}

// prefetch asks, in the background, what the solver will most likely ask next.
func (g *graph) prefetch(ctx context.Context, n *node, versions string) {
	lockedOnly := n.keepsLocked() && !n.widened
	needsNoFetch := g.Frozen || n.missing || n.linked || lockedOnly
	if needsNoFetch || n.prefetched {
		return
	}

	n.prefetched = true
	keeps, matches := n.keepsLocked(), origin.Matcher(versions)
	needsWorker := g.queue.add(func(ctx context.Context) {
		offers, _ := g.sources.Offers(ctx, n.source, n.track) // errors are remembered for the solver
		if i := slices.IndexFunc(offers, matches); i >= 0 && !keeps {
			_, _ = g.sources.Release(ctx, n.source, n.track, offers[i])
		}
	})

	if needsWorker {
		g.prefetches.Add(1)
		g.sources.Go(ctx, g.runPrefetches)
	}
}

// runPrefetches works through the queue, until it is empty or the command has failed.
func (g *graph) runPrefetches(ctx context.Context) {
	defer g.prefetches.Done()

	for ctx.Err() == nil {
		next, ok := g.queue.take()
		if !ok {
			return
		}
		next(ctx)
	}
}
