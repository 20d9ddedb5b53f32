// Package solve chooses one version of each package so that every
// requirement holds, or explains why that cannot be done.
//
// Start with [Solve]. The algorithm is PubGrub: propagate what is known, try
// a version, and on a conflict learn its cause and jump back to the choice
// that led to it. Versions are opaque strings from finite lists.
//
// The search is complete and deterministic. It asks the [Source] each
// question at most once, from the calling goroutine, and reads the
// requirements only of versions that it tries.
package solve

import "context"

// A Requirement asks for a package in one of the versions it allows.
type Requirement struct {
	Package string
	Range   string                    // as written, for messages; "" means any
	Allows  func(version string) bool // nil allows every version
}

// A Source describes the packages to choose from.
type Source interface {
	// Versions lists a package's versions, best first. An unversioned
	// package has the one version "". An empty list means that the package
	// does not exist, which only rules out whatever requires it.
	Versions(ctx context.Context, pkg string) ([]string, error)
	// Requires lists what one version of a package needs.
	Requires(ctx context.Context, pkg, version string) ([]Requirement, error)
	// Name is what messages call the package.
	Name(pkg string) string
}

// Solve returns the version chosen for each package that root needs, directly
// or not. Each gets the best version that fits those chosen before it: root's
// packages in the order given, then the others in the order met. Only in a
// search with over a hundred conflicts do the packages most often in
// conflict go first.
//
// If nothing fits, the error is a [*NoSolutionError]. Errors from source and
// ctx are returned as they are.
func Solve(ctx context.Context, source Source, root []Requirement) (map[string]string, error) {
	return newSolver(source).solve(ctx, root)
}

// orderlyConflicts is how many conflicts are worked through in the caller's
// order. That order is predictable, but each conflict repeats every unrelated
// choice that it jumps over.
const orderlyConflicts = 100

type solver struct {
	source   Source
	nodes    map[string]*node
	facts    map[factKey]*incompatibility
	trail    []assignment
	level    int     // how many decisions are on the trail
	changed  []*node // awaiting propagation
	agenda   agenda
	patience int // conflicts allowed before the order adapts

	conflicts int
}

// A node is a package and what the search knows of it.
type node struct {
	pkg      string
	order    int // when it was first met
	versions []string
	tried    []bool // whose requirements have been read
	anything set    // every version, and absence

	requires   []*link
	requiredBy []*link
	watchers   []*incompatibility // learned ones that wait for its term to hold

	possible set
	history  []int // its assignments, as positions on the trail
	decided  bool
	changed  bool

	slot      int  // position in the agenda, or -1
	forced    bool // only one version is left
	conflicts int  // how often it was part of one, once patience ran out
}

func newSolver(source Source) *solver {
	return &solver{
		source:   source,
		nodes:    map[string]*node{},
		facts:    map[factKey]*incompatibility{},
		patience: orderlyConflicts,
	}
}

func (s *solver) solve(ctx context.Context, root []Requirement) (map[string]string, error) {
	for _, r := range root {
		on, err := s.load(ctx, r.Package)
		if err != nil {
			return nil, err
		}

		f := &fact{on: on, written: r.Range, allowed: on.matching(r)}
		inc := &incompatibility{terms: f.terms(), fact: f}
		conflict := s.apply(inc)
		if conflict {
			return nil, s.learn(inc) // there is no decision to undo, so learn returns the explanation
		}
	}

	for {
		if err := s.propagate(ctx); err != nil {
			return nil, err
		}
		if len(s.agenda) == 0 {
			return s.solution(), nil
		}
		if err := s.advance(ctx, s.agenda[0]); err != nil {
			return nil, err
		}
	}
}

// advance decides on n's best remaining version, unless what is already known
// rules it out, which spares the cost of a conflict.
func (s *solver) advance(ctx context.Context, n *node) error {
	best := n.possible.first()
	if !n.tried[best] {
		n.tried[best] = true
		if err := s.readRequirements(ctx, n, best); err != nil {
			return err
		}
	}

	for _, l := range n.requires {
		if !l.mayRuleOut(best) {
			continue
		}
		if conflict := s.applyVersion(l, best); conflict != nil {
			return s.learn(conflict)
		}
	}

	if len(s.changed) == 0 {
		s.level++
		s.assign(n, n.only(best), reason{})
	}
	return nil
}

func (s *solver) readRequirements(ctx context.Context, n *node, version int) error {
	requirements, err := s.source.Requires(ctx, n.pkg, n.versions[version])
	if err != nil {
		return err
	}

	for _, r := range requirements {
		on, err := s.load(ctx, r.Package)
		if err != nil {
			return err
		}
		s.addFact(&fact{from: n, versions: n.only(version), on: on, written: r.Range, allowed: on.matching(r)})
	}
	return nil
}

func (s *solver) load(ctx context.Context, pkg string) (*node, error) {
	if n, ok := s.nodes[pkg]; ok {
		return n, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	listed, err := s.source.Versions(ctx, pkg)
	if err != nil {
		return nil, err
	}

	versions := distinct(listed)
	anything := fullSet(len(versions) + 1)
	n := &node{
		pkg: pkg, order: len(s.nodes), versions: versions, tried: make([]bool, len(versions)),
		anything: anything, possible: anything, slot: -1,
	}

	s.nodes[pkg] = n
	return n, nil
}

// solution returns the decided versions. All are needed, because a package is
// decided only once earlier decisions require it.
func (s *solver) solution() map[string]string {
	chosen := make(map[string]string, s.level)
	for pkg, n := range s.nodes {
		if n.decided {
			chosen[pkg] = n.versions[n.possible.first()]
		}
	}
	return chosen
}

// needed reports whether leaving the package out has been ruled out.
func (n *node) needed() bool { return !n.possible.has(len(n.versions)) }

func (n *node) only(version int) set {
	s := n.anything.empty()
	s.add(version)
	return s
}

func (n *node) matching(r Requirement) set {
	s := n.anything.empty()
	for i, version := range n.versions {
		if r.Allows == nil || r.Allows(version) {
			s.add(i)
		}
	}
	return s
}

// distinct returns the first of each item, in order.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	kept := make([]T, 0, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}
