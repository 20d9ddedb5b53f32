package graph

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// result gives each picked version its folder, and returns them as a lock.
func (g *graph) result(picked map[string]string) (*Result, error) {
	if len(picked) > manifest.MaxSkills {
		return nil, fault.New(fault.Limit, "these are %d skills, and a project holds at most %d", len(picked), manifest.MaxSkills)
	}

	folders := make(map[*node]string, len(picked))
	owners := make(map[string]*node, len(picked))
	for _, id := range slices.Sorted(maps.Keys(picked)) {
		n := g.nodes[id]
		if fresh := n.versions[picked[id]].fresh; fresh != nil && fresh.Set {
			return nil, fault.New(fault.NotASkill, "%s is a set, and is asked for as a skill", n.source).
				WithHint("in a project, its line belongs under [sets]; a set or a skill cannot require a set")
		}

		folder := n.folder
		if folder == "" {
			folder = g.Name(id)
			if fresh := n.versions[picked[id]].fresh; fresh != nil {
				folder = fresh.Folder
			}
		}

		if err := manifest.CheckName(folder); err != nil {
			return nil, fault.New(fault.BadName, "%s: %w", n.source, err).WithHint("add it first under another name, with --as NAME")
		}
		if other := owners[strings.ToLower(folder)]; other != nil {
			return nil, fault.New(fault.NameTaken, "%s and %s both want the folder %s", other.source, n.source, folder).
				WithHint("add one of them under another name, with --as NAME")
		}

		folders[n], owners[strings.ToLower(folder)] = folder, n
	}

	result := &Result{Lock: make(lock.Lock, len(picked)), Fresh: map[string]*source.Release{}}
	for n, folder := range folders {
		v := n.versions[picked[n.id]]
		entry := lock.Entry{Source: n.source, Pin: v.pin, Ref: n.track.Ref}
		if n.linked { // editing a linked skill's version must not make the lock stale
			entry.Version = ""
		}

		for _, e := range v.requires {
			entry.Requires = append(entry.Requires, lock.Requirement{Requirement: e.Requirement, Folder: cmp.Or(folders[e.to], folder)})
		}

		result.Lock[folder] = entry
		if v.fresh != nil {
			result.Fresh[folder] = v.fresh
		}
	}

	return result, nil
}

// Shelved tells which locked skills are shelved: those that only shelved roots need.
func Shelved(roots map[string]manifest.Entry, locked lock.Lock) map[string]bool {
	shelved := map[string]bool{}
	var mark func(name string, value bool)
	mark = func(name string, value bool) {
		if _, seen := shelved[name]; !seen {
			shelved[name] = value
			for _, requirement := range locked[name].Requires {
				mark(requirement.Folder, value)
			}
		}
	}

	for _, value := range []bool{false, true} {
		for name, entry := range roots {
			if entry.Shelved == value {
				mark(name, value)
			}
		}
	}
	return shelved
}
