package resolver

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/worktree"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// An outerProject is one that another is nested in.
type outerProject struct {
	*Project
	manifest *manifest.Manifest
}

// Above returns the projects that this one is nested in, the nearest first:
// those in its git repository, and beyond it those that name it as a member.
func (p *Project) Above() ([]*Project, error) {
	outers, err := p.outerProjects()
	projects := make([]*Project, len(outers))
	for i, outer := range outers {
		projects[i] = outer.Project
	}
	return projects, err
}

func (p *Project) outerProjects() ([]outerProject, error) {
	if p.opts.Global || p.inHome {
		return nil, nil
	}

	var outers []outerProject
	inner := p.root
	for dir := p.root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if p.dirs.IsHome(dir) {
			break
		}
		if !fsx.Exists(filepath.Join(dir, manifest.FileName)) || isSetFolder(dir) {
			continue
		}

		top, _ := worktree.Find(inner, p.dirs)
		sameRepository := top != "" && fsx.Within(top, dir)

		// A manifest that cannot be read may hold rules, so it is not passed over.
		outer := p.at(dir)
		m, file, err := outer.readManifest()
		mayApply := sameRepository || bytes.Contains(file.Data, []byte("members"))
		if err != nil && mayApply {
			return nil, fmt.Errorf("in %s, which this project is nested in: %w", dir, err)
		}

		if err == nil && (sameRepository || m.HasMember(slashRel(dir, inner)) || m.HasMember(slashRel(dir, p.root))) {
			outers = append(outers, outerProject{outer, m})
			inner = dir
		}
	}

	return outers, nil
}

// slashRel spells target from base, or in full if there is no way between them.
func slashRel(base, target string) string {
	if rel, err := filepath.Rel(base, target); err == nil {
		target = rel
	}
	return filepath.ToSlash(target)
}

// declaredRegistry is the one that the manifest names or inherits, or "".
func (s *session) declaredRegistry() string { return cmp.Or(s.manifest.Registry, s.inherited) }

// inheritedRegistry is the nearest that a project above names, spelled from this one, or "".
func (p *Project) inheritedRegistry() (string, error) {
	outers, err := p.outerProjects()
	for _, outer := range outers {
		location := outer.manifest.Registry
		if origin.IsPath(location) && location[0] == '.' {
			location = origin.CleanPath(slashRel(p.root, filepath.Join(outer.root, location)))
		}
		if location != "" {
			return location, nil
		}
	}
	return "", err
}

// WithShelvedAbove returns ix, able to search and find what is shelved in the
// projects above this one too.
func (p *Project) WithShelvedAbove(ix *index.Index) *index.Index {
	above, _ := p.Above() // the project's own skills load whatever is wrong up there
	for _, outer := range above {
		if theirs, err := index.Open(outer.root); err == nil {
			ix = ix.WithShelvedOf(theirs)
		}
	}
	return ix
}

// readLock reads the lock without waiting for the project. A change replaces the file whole.
func (o outerProject) readLock() (lock.Lock, error) {
	file, err := o.readFile(lock.FileName)
	if err != nil {
		return nil, err
	}
	return lock.Parse(file.Data)
}

// secondVersions warns of each skill in next that a project above has at another version.
func (s *session) secondVersions(next lock.Lock) []string {
	var warnings []string
	outers, _ := s.outerProjects() // the session would not have begun
	for _, outer := range outers {
		theirs, _ := outer.readLock() // a command in that project reports a broken lock
		for _, name := range next.Names() {
			here := next[name]
			there, both := theirs[name]
			linked := here.Hash == "" || there.Hash == "" // so it has no version
			if !both || linked || here.Hash == there.Hash {
				continue
			}

			ours, other := labels(here, there)
			warnings = append(warnings, fmt.Sprintf("%s is %s here and %s in %s, so an agent may see either\nremove one, or give both the same range and update them",
				name, ours, other, slashRel(s.root, filepath.Join(outer.root, lock.FileName))))
		}
	}
	return warnings
}

// outerRules are those of the projects above, with the rules of their sets.
func (p *Project) outerRules() ([]layer, error) {
	outers, err := p.outerProjects()
	if err != nil {
		return nil, err
	}

	var layers []layer
	for _, outer := range outers {
		layers = append(layers, layerOf(p.manifestOf(outer.Project), outer.root, outer.manifest))
		if len(outer.manifest.Sets) == 0 {
			continue
		}

		sets, err := outer.readSets()
		if err != nil {
			return nil, fmt.Errorf("in %s: %w", outer.root, err)
		}
		layers = append(layers, setLayers(outer.root, outer.manifest, sets)...)
	}
	return layers, nil
}
