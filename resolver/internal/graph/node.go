package graph

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/solve"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// A node is one source, as a package for the solver.
type node struct {
	id     string
	source origin.Source
	track  origin.Track
	folder string // from the manifest or the lock, if it is in either
	called string // the name that it was required by
	locked *lock.Entry

	refresh bool // the newest is preferred to the locked
	open    bool // it offers more than the locked version
	wanted  bool // a version that is not locked requires it
	asked   bool // it was fetched ahead
	linked  bool
	missing bool // a sibling that its tree lacks

	offers   []string
	versions map[string]*version
}

// A version is a release that the solver has looked at.
type version struct {
	pin      origin.Pin
	fresh    *source.Release // nil if it is the locked one
	requires []edge
}

type edge struct {
	skill.Requirement
	to     *node
	solver solve.Requirement
}

func (n *node) keeps() bool { return n.locked != nil && !n.refresh }

// node finds or adds the node of a source. folder is set for a root.
func (g *graph) node(from origin.Source, track origin.Track, folder string) *node {
	id := g.sources.ID(from)
	if n := g.nodes[id]; n != nil {
		return n
	}

	n := &node{id: id, source: from, track: track, folder: folder, linked: g.sources.Linked(from) != "", versions: map[string]*version{}}
	if name := g.lockedAs[id]; name != "" {
		if entry := g.Lock[name]; entry.Ref == track.Ref && entry.Hash != "" && !n.linked {
			n.locked = &entry
		}
		if _, taken := g.Roots[name]; !taken {
			n.folder = cmp.Or(folder, name)
		}
	}

	n.refresh = g.Refresh[n.folder]
	g.nodes[id] = n
	return n
}

// complete reports whether the lock says where each sibling of a tree's skill is.
func (g *graph) complete(entry lock.Entry) bool {
	if entry.Traits().Registry { // the name alone locates a sibling
		return true
	}

	for _, r := range entry.Requires {
		isSibling := r.Reference == ""
		if isSibling && !g.sameTree(entry.Source, g.Lock[r.Folder].Source) {
			return false
		}
	}
	return true
}

// sameTree reports whether two skills are in one tree, or side by side on disk.
func (g *graph) sameTree(a, b origin.Source) bool {
	onDisk := a.Traits().OnDisk && b.Traits().OnDisk
	if onDisk && path.Dir(a.Location) == path.Dir(b.Location) {
		return true
	}
	return g.sources.ID(a.Tree()) == g.sources.ID(b.Tree())
}

// allows tells which of n's versions meet a range. A skill's requirement is
// about the version that its sibling declares, whatever git tag holds both.
func (n *node) allows(versions string, declared bool) func(string) bool {
	matches := origin.Matcher(versions)
	return func(label string) bool {
		if versions == "" && n.source.Traits().Registry && n.track.Ref == "" && origin.Prerelease(label) {
			return n.track.Range != "" && origin.Matcher(n.track.Range)(label)
		}
		if known := n.versions[label]; declared && known != nil {
			label = cmp.Or(known.pin.Declared, label)
		}
		return matches(label)
	}
}

func (n *node) newest() string {
	if i := slices.IndexFunc(n.offers, n.allows(n.track.Range, false)); i >= 0 {
		return n.offers[i]
	}
	return ""
}

// Name implements [solve.Source].
func (g *graph) Name(id string) string {
	n := g.nodes[id]
	return cmp.Or(n.folder, n.called, n.source.Base())
}

// Versions implements [solve.Source].
func (g *graph) Versions(ctx context.Context, id string) ([]string, error) {
	n := g.nodes[id]
	switch {
	case n.missing:
		return nil, nil
	case g.Frozen && n.locked == nil && !n.linked:
		return nil, Stale(g.Name(id) + " is not locked at the source and version asked for")
	case n.keeps() && !n.open:
		n.offers = []string{n.locked.Version}
	default:
		offers, err := g.sources.Offers(ctx, n.source, n.track)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.Name(id), err)
		}
		n.offers = slices.Clone(offers)
		if n.keeps() {
			n.offers = slices.Insert(n.offers, 0, n.locked.Version)
		} else if n.locked != nil && len(offers) == 0 && len(g.sources.Yanked(n.source)) == 0 {
			return nil, fault.New(fault.NotFound, "%s: %s no longer has any version", g.Name(id), n.source)
		} else if n.locked != nil && !slices.Contains(offers, n.locked.Version) {
			n.offers = append(n.offers, n.locked.Version)
			n.versions[n.locked.Version] = &version{pin: n.locked.Pin}
		}
	}

	if !n.source.Traits().Registry { // allows needs what these declare, and they cost nothing more
		for _, label := range n.offers {
			if _, err := g.version(ctx, n, label); err != nil {
				return nil, err
			}
		}
	}
	return n.offers, nil
}

func (g *graph) version(ctx context.Context, n *node, label string) (*version, error) {
	if n.versions[label] != nil {
		return n.versions[label], nil
	}

	if n.keeps() && label == n.locked.Version {
		n.versions[label] = &version{pin: n.locked.Pin}
		return n.versions[label], nil
	}

	release, err := g.sources.Release(ctx, n.source, n.track, label)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.Name(n.id), err)
	}

	n.versions[label] = &version{pin: release.Pin, fresh: release}
	return n.versions[label], nil
}

// Requires implements [solve.Source].
func (g *graph) Requires(ctx context.Context, id, label string) ([]solve.Requirement, error) {
	n := g.nodes[id]
	v, err := g.version(ctx, n, label)
	if err != nil {
		return nil, err
	}

	var written []lock.Requirement
	if v.fresh == nil {
		written = n.locked.Requires
	} else {
		for _, requirement := range v.fresh.Requires {
			if r := (lock.Requirement{Requirement: requirement}); !slices.Contains(written, r) {
				written = append(written, r)
			}
		}
	}

	v.requires = nil
	var requirements []solve.Requirement
	for _, requirement := range written {
		e, err := g.follow(ctx, n, requirement)
		if err != nil {
			return nil, fmt.Errorf("%s requires %s: %w", g.Name(id), requirement, err)
		}

		e.to.wanted = e.to.wanted || v.fresh != nil
		g.fetchAhead(ctx, e.to, e.solver.Range)
		v.requires, requirements = append(v.requires, e), append(requirements, e.solver)
	}
	return requirements, nil
}

// follow finds the node that a requirement means. Its Folder is set if it is from the lock.
func (g *graph) follow(ctx context.Context, from *node, r lock.Requirement) (edge, error) {
	if r.Reference != "" {
		return g.followReference(ctx, from, r)
	}

	var to *node
	if entry := g.Lock[r.Folder]; r.Folder != "" && !from.source.Traits().Registry {
		to = g.node(entry.Source, origin.Track{Range: tagRange(from), Ref: entry.Ref}, "")
	} else if sibling, ok, err := g.sources.Sibling(ctx, from.source, from.track, r.Name); err != nil {
		return edge{}, err
	} else if !ok {
		to = &node{id: "missing " + from.id + " " + r.Name, missing: true}
		g.nodes[to.id] = to
	} else if from.source.Traits().Registry {
		to = g.node(sibling, origin.Track{}, "")
	} else {
		to = g.node(sibling, origin.Track{Range: tagRange(from), Ref: from.track.Ref}, "")
	}

	to.called = r.Name
	return edge{r.Requirement, to, solve.Requirement{Package: to.id, Range: r.Range, Allows: to.allows(r.Range, true)}}, nil
}

// tagRange is the range of git tags that a skill's siblings follow with it.
func tagRange(n *node) string {
	if n.source.Traits().VersionTags {
		return n.track.Range
	}
	return ""
}

func (g *graph) followReference(ctx context.Context, from *node, r lock.Requirement) (edge, error) {
	typed, err := origin.ParseOCI(r.Reference)
	if err != nil {
		return edge{}, err
	}
	if typed.Host() == "" && !from.linked { // such as .hidden/name, which would be read from disk
		return edge{}, fault.New(fault.ForeignHost, "%s is a path, not an OCI reference", typed.Location).WithHint("ask the skill's publisher for a new version")
	}
	if host := typed.Host(); !from.linked && host != hostOf(from.source) && !slices.Contains(g.Hosts, host) {
		return edge{}, fault.New(fault.ForeignHost, "%s is neither its own host nor one that %s names", host, manifest.FileName).
			WithHint("if you trust it, add it yourself: shelf add %s", typed.Location)
	}

	to := g.node(typed.Source, origin.Track{Ref: typed.Ref}, "")
	requirement := solve.Requirement{Package: to.id, Range: typed.Range, Allows: to.allows(typed.Range, true)}
	if typed.Ref != "" && typed.Ref != to.track.Ref { // it is followed another way, and must be at this ref's version
		var exact string
		if r.Folder != "" && to.keeps() {
			exact = to.locked.Version
		} else if release, err := g.sources.Release(ctx, typed.Source, typed.Track, ""); err != nil {
			return edge{}, err
		} else {
			exact = release.Version
		}
		requirement.Range, requirement.Allows = cmp.Or(exact, typed.Ref), func(label string) bool { return label == exact }
	}

	return edge{r.Requirement, to, requirement}, nil
}

func hostOf(from origin.Source) string {
	address, err := url.Parse(from.Location)
	if err == nil && from.Traits().URLs {
		return address.Host
	}
	return from.Host()
}
