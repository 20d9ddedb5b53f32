package solve

import (
	"context"
	"slices"
	"strings"
)

type release struct{ pkg, version string }

// A graph is a Source in memory.
type graph struct {
	root     []Requirement
	versions map[string][]string
	requires map[release][]Requirement
}

func newGraph() *graph {
	return &graph{versions: map[string][]string{}, requires: map[release][]Requirement{}}
}

func (g *graph) add(pkg, version string, requires ...Requirement) {
	g.versions[pkg] = append(g.versions[pkg], version)
	g.requires[release{pkg, version}] = requires
}

func (g *graph) Versions(_ context.Context, pkg string) ([]string, error) {
	return g.versions[pkg], nil
}

func (g *graph) Requires(_ context.Context, pkg, version string) ([]Requirement, error) {
	return g.requires[release{pkg, version}], nil
}

func (g *graph) Name(pkg string) string { return pkg }

// parse builds a graph from the project's requirements and releases such as
// "a 1.0.0: b ^1, c", best first. A range is a major version or "1.0.0|1.1.0".
func parse(root string, releases ...string) *graph {
	g := newGraph()
	g.root = parseRequirements(root)
	for _, line := range releases {
		head, requires, _ := strings.Cut(line, ": ")
		pkg, version, _ := strings.Cut(head, " ")
		g.add(pkg, version, parseRequirements(requires)...)
	}
	return g
}

func parseRequirements(text string) []Requirement {
	if text == "" {
		return nil
	}

	var requirements []Requirement
	for item := range strings.SplitSeq(text, ", ") {
		pkg, written, _ := strings.Cut(item, " ")
		requirements = append(requirements, Requirement{pkg, written, func(version string) bool {
			if major, ok := strings.CutPrefix(written, "^"); ok {
				return strings.HasPrefix(version, major+".")
			}
			return written == "" || slices.Contains(strings.Split(written, "|"), version)
		}})
	}
	return requirements
}

// reach returns the part of chosen that the project needs, and whether that
// part meets every requirement.
func (g *graph) reach(chosen map[string]string) (map[string]string, bool) {
	reached := map[string]string{}
	for todo := slices.Clone(g.root); len(todo) > 0; todo = todo[1:] {
		r := todo[0]
		version, ok := chosen[r.Package]
		if !ok || !r.Allows(version) || !slices.Contains(g.versions[r.Package], version) {
			return nil, false
		}

		if _, seen := reached[r.Package]; !seen {
			reached[r.Package] = version
			todo = append(todo, g.requires[release{r.Package, version}]...)
		}
	}

	return reached, true
}

// A recorder notes each question put to a Source, and may answer with an error.
type recorder struct {
	Source
	calls []string
	fail  func(call string) error
}

func (r *recorder) note(call string) error {
	r.calls = append(r.calls, call)
	if r.fail == nil {
		return nil
	}
	return r.fail(call)
}

func (r *recorder) Versions(ctx context.Context, pkg string) ([]string, error) {
	if err := r.note("versions " + pkg); err != nil {
		return nil, err
	}
	return r.Source.Versions(ctx, pkg)
}

func (r *recorder) Requires(ctx context.Context, pkg, version string) ([]Requirement, error) {
	if err := r.note("requires " + pkg + " " + version); err != nil {
		return nil, err
	}
	return r.Source.Requires(ctx, pkg, version)
}

func (r *recorder) Name(pkg string) string {
	r.calls = append(r.calls, "name "+pkg)
	return r.Source.Name(pkg)
}
