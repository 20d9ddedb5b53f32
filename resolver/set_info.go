package resolver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/skill"
)

// SetInfo is what a set brings to a project.
type SetInfo struct {
	Members []MemberInfo `json:"members"`
	Allow   []string     `json:"allow"` // nil where the set allows every source
	Trust   []string     `json:"trust"` // the globs that need a signature

	// The budgets are in tokens; 0 sets no limit.
	IndexBudget int `json:"index_budget,omitempty"`
	BodyBudget  int `json:"body_budget,omitempty"`
}

// MemberInfo is one entry of a set's [skills].
type MemberInfo struct {
	Name    string `json:"name"`
	Source  string `json:"source,omitempty"`  // empty for a sibling of the set
	Version string `json:"version,omitempty"` // a range or a ref
	Shelved bool   `json:"shelved,omitempty"`
}

// lockedSetInfo describes the version of a set that the project uses.
func (s *session) lockedSetInfo(ctx context.Context, name string, locked lock.Entry) (*Info, error) {
	if dir := s.from.Linked(locked.Source); dir != "" {
		bundle, err := skill.Load(dir)
		if err != nil {
			return nil, err
		}

		info := bundleInfo(bundle, locked.Source.String())
		info.Installed = true
		return info, nil
	}

	bundle, err := s.fetch(ctx, name, locked)
	if err != nil {
		return nil, err
	}

	info := bundleInfo(bundle, locked.Source.String())
	info.Installed, info.Version = true, locked.Version
	s.askPublisher(ctx, locked, info)
	return info, nil
}

// describeSet adds what a set brings, and what is wrong in its manifest.
func (i *Info) describeSet(set *skill.Bundle) {
	i.Set = &SetInfo{Members: []MemberInfo{}, Trust: []string{}}

	m, problems := checkSet(set)
	for _, problem := range problems {
		if problem.Blocking {
			i.Warnings = append(i.Warnings, problem.String())
		}
	}
	if m == nil {
		return
	}

	for _, name := range slices.Sorted(maps.Keys(m.Skills)) {
		i.Set.Members = append(i.Set.Members, memberInfo(name, m.Skills[name]))
	}
	for _, rule := range m.Trust {
		i.Set.Trust = append(i.Set.Trust, rule.Glob)
	}

	i.Set.Allow = m.Allow
	i.Set.IndexBudget, i.Set.BodyBudget = m.Budget.Index, m.Budget.Body
}

func memberInfo(name string, entry manifest.Entry) MemberInfo {
	return MemberInfo{Name: name, Source: entry.Source.String(), Version: cmp.Or(entry.Ref, entry.Range), Shelved: entry.Shelved}
}

// skipSets leaves out the sets that only --all or a pattern chose, since a set
// also brings rules that bind the whole project.
func (s Selection) skipSets(from string, chosen []choice, f *finding) ([]choice, error) {
	onlyRoot := len(chosen) == 1 && chosen[0].root
	if !s.many() || onlyRoot {
		return chosen, nil
	}

	var kept, sets []choice
	for _, c := range chosen {
		if c.Set && !s.names(c) {
			sets = append(sets, c)
		} else {
			kept = append(kept, c)
		}
	}
	if len(sets) == 0 {
		return chosen, nil
	}

	names := text.Some(namesOf(sets), 10)
	if len(kept) == 0 {
		return nil, fault.New(fault.NoSkill, "all that was chosen from %s is sets: %s", from, names).WithHint("take one with --skill NAME")
	}

	f.notes = append(f.notes, "left out sets, which bring their own skills and rules: "+names+"; take one with --skill NAME")
	return kept, nil
}
