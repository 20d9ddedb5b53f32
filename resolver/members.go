package resolver

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// Members returns the nested projects that the manifest's members name, and
// theirs in turn, sorted by folder. The warnings name patterns that match none.
func (p *Project) Members() (members []*Project, warnings []string, err error) {
	if p.opts.Global {
		return nil, nil, nil
	}

	found := map[string]*Project{}
	for queue := []*Project{p}; len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		for _, pattern := range owner.memberPatterns() {
			roots, err := owner.matchMembers(pattern)
			if err != nil {
				return nil, nil, err
			}
			if len(roots) == 0 {
				warnings = append(warnings, fmt.Sprintf("the members %q of %s match no folder with a %s", pattern, p.manifestOf(owner), manifest.FileName))
			}

			for _, root := range roots {
				if found[root] == nil && root != p.root {
					found[root] = p.at(root)
					queue = append(queue, found[root])
				}
			}
		}
	}

	for _, root := range slices.Sorted(maps.Keys(found)) {
		members = append(members, found[root])
	}
	return members, warnings, nil
}

// memberPatterns returns none for a bad manifest, which whatever is done in that project reports.
func (p *Project) memberPatterns() []string {
	file, err := p.readFile(manifest.FileName)
	if err != nil {
		return nil
	}

	// Most manifests have no such key, even spelled with an escape, and need not be parsed twice.
	mayHaveKey := bytes.Contains(file.Data, []byte("members")) || bytes.Contains(file.Data, []byte(`\`))
	if !mayHaveKey {
		return nil
	}

	m, err := manifest.Parse(file.Data)
	if err != nil {
		return nil
	}
	return m.Members
}

// matchMembers returns the roots of the projects that one pattern names.
func (p *Project) matchMembers(pattern string) ([]string, error) {
	files, err := doublestar.Glob(os.DirFS(p.root), pattern+"/"+manifest.FileName, doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("looking for the members %q: %w", pattern, err)
	}

	isPlainPath := !strings.ContainsAny(pattern, "*?[{")
	if isPlainPath && len(files) == 0 {
		dir := filepath.Join(p.root, pattern)
		return nil, fault.New(fault.NoManifest, "the member %s has no %s", dir, manifest.FileName).
			WithHint("run shelf init in that folder, or take it out of members")
	}

	var roots []string
	for _, file := range files {
		dir := path.Dir(file)
		if dir == "." || !manifest.MatchMember(pattern, dir) {
			continue
		}

		root, err := fsx.ResolveWithin(p.root, filepath.Join(p.root, dir))
		if err != nil {
			return nil, fmt.Errorf("the member %s: %w", dir, err)
		}
		if !isSetFolder(root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// at opens the project in another folder, with the same options.
func (p *Project) at(root string) *Project {
	other := *p
	other.setRoot(root)
	return &other
}

// manifestOf spells the path of another project's manifest, from this project.
func (p *Project) manifestOf(other *Project) string {
	return slashRel(p.root, filepath.Join(other.root, manifest.FileName))
}

// Manages returns those of names that the project's manifest or lock has.
func (p *Project) Manages(ctx context.Context, names []string) ([]string, error) {
	s, err := p.begin(ctx, access{readOnly: true, offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.needLocked(name) != nil }), nil
}
