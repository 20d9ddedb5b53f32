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
	id         string
	source     origin.Source
	track      origin.Track
	folder     string // from the manifest or the lock, if it is in either
	requiredAs string // the name that it was required by
	locked     *lock.Entry

	refresh    bool // the newest is preferred to the locked
	widened    bool // it offers more than the locked version
	wanted     bool // a version that is not locked requires it
	prefetched bool
	linked     bool
	missing    bool // a sibling that its tree lacks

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

// keepsLocked reports whether the locked version is preferred to the newest.
func (n *node) keepsLocked() bool { return n.locked != nil && !n.refresh }

// node finds or adds the node of a source. folder is set for a root.
func (g *graph) node(from origin.Source, track origin.Track, folder string) *node {
	id := g.sources.ID(from)
	if n := g.nodes[id]; n != nil {
		return n
	}

	n := &node{id: id, source: from, track: track, folder: folder, linked: g.sources.Linked(from) != "", versions: map[string]*version{}}
	if name := g.lockedAs[id]; name != "" {
		entry := g.Lock[name]
		if entry.Ref == track.Ref && entry.Hash != "" && !n.linked {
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

// locatesSiblings reports whether the lock says where each sibling of a tree's skill is.
func (g *graph) locatesSiblings(name string, entry lock.Entry) bool {
	if entry.Traits().Registry { // the name alone locates a sibling
		return true
	}

	for _, r := range entry.Requires {
		isSibling := r.Reference == "" && !g.crossesReplacement(name, r.Name)
		if isSibling && !g.sameTree(entry.Source, g.Lock[r.Folder].Source) {
			return false
		}
	}
	return true
}

// crossesReplacement reports whether a skill's sibling is the root of that name,
// though their sources differ, because one of the two replaces a set's member.
func (g *graph) crossesReplacement(folder, sibling string) bool {
	root := g.Roots[sibling]
	return g.Replacing[sibling] || (g.Replacing[folder] && root.FromSet)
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
		// A registry's pre-release is allowed only by a range that asks for it.
		followsVersions := n.source.Traits().Registry && n.track.Ref == ""
		if versions == "" && followsVersions && origin.Prerelease(label) {
			return n.track.Range != "" && origin.Matcher(n.track.Range)(label)
		}

		known := n.versions[label]
		if declared && known != nil {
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
	return cmp.Or(n.folder, n.requiredAs, n.source.Base())
}

// Versions implements [solve.Source].
func (g *graph) Versions(ctx context.Context, id string) ([]string, error) {
	n := g.nodes[id]
	switch {
	case n.missing:
		return nil, nil
	case g.Frozen && n.locked == nil && !n.linked:
		return nil, Stale(g.Name(id) + " is not locked at the source and version asked for")
	case n.keepsLocked() && !n.widened:
		n.offers = []string{n.locked.Version}
	default:
		if err := g.loadOffers(ctx, n); err != nil {
			return nil, err
		}
	}

	// allows needs the version that a tree's skill declares. The tree is already
	// open, so reading it costs no request.
	if !n.source.Traits().Registry {
		for _, label := range n.offers {
			if _, err := g.version(ctx, n, label); err != nil {
				return nil, err
			}
		}
	}
	return n.offers, nil
}

// loadOffers sets n.offers to what its source has now, and its locked version.
func (g *graph) loadOffers(ctx context.Context, n *node) error {
	offers, err := g.sources.Offers(ctx, n.source, n.track)
	if err != nil {
		return fmt.Errorf("%s: %w", g.Name(n.id), err)
	}

	n.offers = slices.Clone(offers)
	switch {
	case n.locked == nil:
		return g.preferCopyOfLocked(ctx, n)
	case n.keepsLocked():
		n.offers = slices.Insert(n.offers, 0, n.locked.Version)
	case len(offers) == 0 && len(g.sources.Yanked(n.source)) == 0:
		return fault.New(fault.NotFound, "%s: %s no longer has any version", g.Name(n.id), n.source)
	case g.leavesRecalled(n):
	case !slices.Contains(offers, n.locked.Version):
		n.offers = slices.Insert(n.offers, g.rankOfUnoffered(ctx, n), n.locked.Version)
		n.versions[n.locked.Version] = &version{pin: n.locked.Pin}
	}
	return nil
}

func (g *graph) version(ctx context.Context, n *node, label string) (*version, error) {
	if n.versions[label] != nil {
		return n.versions[label], nil
	}

	if n.keepsLocked() && label == n.locked.Version {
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
			r := lock.Requirement{Requirement: requirement}
			if !slices.Contains(written, r) {
				written = append(written, r)
			}
		}
	}

	v.requires = nil
	var requirements []solve.Requirement
	for _, requirement := range written {
		e, err := g.follow(ctx, n, requirement)
		if err == nil && v.fresh != nil && !e.to.missing {
			err = g.sources.Admit(e.to.source)
		}
		if err != nil {
			return nil, fmt.Errorf("%s requires %s: %w", g.Name(id), requirement, err)
		}

		e.to.wanted = e.to.wanted || v.fresh != nil
		g.prefetch(ctx, e.to, e.solver.Range)
		v.requires = append(v.requires, e)
		requirements = append(requirements, e.solver)
	}
	return requirements, nil
}

// follow finds the node that a requirement means. Its Folder is set if it is from the lock.
func (g *graph) follow(ctx context.Context, from *node, r lock.Requirement) (edge, error) {
	if r.Reference != "" {
		return g.followReference(ctx, from, r)
	}

	if g.crossesReplacement(from.folder, r.Name) {
		root := g.Roots[r.Name]
		to := g.node(root.Source, root.Track, r.Name)
		versions := r.Range
		if g.Replacing[r.Name] { // a checkout need not declare a version
			versions = ""
		}
		return edge{r.Requirement, to, solve.Requirement{Package: to.id, Range: versions, Allows: to.allows(versions, true)}}, nil
	}

	to, err := g.siblingNode(ctx, from, r)
	if err != nil {
		return edge{}, err
	}

	to.requiredAs = r.Name
	return edge{r.Requirement, to, solve.Requirement{Package: to.id, Range: r.Range, Allows: to.allows(r.Range, true)}}, nil
}

// siblingNode finds the node of a requirement that is a bare name.
func (g *graph) siblingNode(ctx context.Context, from *node, r lock.Requirement) (*node, error) {
	inRegistry := from.source.Traits().Registry
	if r.Folder != "" && !inRegistry {
		entry := g.Lock[r.Folder]
		return g.node(entry.Source, origin.Track{Range: tagRange(from), Ref: entry.Ref}, ""), nil
	}

	sibling, found, err := g.sources.Sibling(ctx, from.source, from.track, r.Name)
	if err != nil {
		return nil, err
	}
	if !found {
		missing := &node{id: "missing " + from.id + " " + r.Name, missing: true}
		g.nodes[missing.id] = missing
		return missing, nil
	}

	if inRegistry {
		return g.node(sibling, origin.Track{}, ""), nil
	}
	return g.node(sibling, origin.Track{Range: tagRange(from), Ref: from.track.Ref}, ""), nil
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

	host := typed.Host()
	knownHost := host == hostOf(from.source) || slices.Contains(g.Hosts, host)
	if !from.linked && !knownHost {
		return edge{}, fault.New(fault.ForeignHost, "%s is neither its own host nor one that %s names", host, manifest.FileName).
			WithHint("if you trust it, add it yourself: shelf add %s", typed.Location)
	}

	to := g.node(typed.Source, origin.Track{Ref: typed.Ref}, "")
	requirement := solve.Requirement{Package: to.id, Range: typed.Range, Allows: to.allows(typed.Range, true)}

	// If the node follows another ref or a range, it must be at this ref's version.
	if typed.Ref != "" && typed.Ref != to.track.Ref {
		exact, err := g.versionAtRef(ctx, to, typed, r.Folder != "")
		if err != nil {
			return edge{}, err
		}

		requirement.Range = cmp.Or(exact, typed.Ref)
		requirement.Allows = func(label string) bool { return label == exact }
	}

	return edge{r.Requirement, to, requirement}, nil
}

// versionAtRef is the version that a requirement's tag or digest stands for.
func (g *graph) versionAtRef(ctx context.Context, to *node, typed origin.Typed, fromLock bool) (string, error) {
	if fromLock && to.keepsLocked() {
		return to.locked.Version, nil
	}

	release, err := g.sources.Release(ctx, typed.Source, typed.Track, "")
	if err != nil {
		return "", err
	}
	return release.Version, nil
}

func hostOf(from origin.Source) string {
	address, err := url.Parse(from.Location)
	if err == nil && from.Traits().URLs {
		return address.Host
	}
	return from.Host()
}
