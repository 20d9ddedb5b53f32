package resolver

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// A Link is one step in a chain of requirements.
type Link struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Requirement is what asks for it: the range in the manifest for a chain's
	// first link, and after that the line in the skill before it.
	Requirement string `json:"requirement"`

	Set bool `json:"set,omitempty"` // it is a set, and the next link is its member
	// Exception is how the project departs from the set before it: "removed",
	// "replaced", "shelved" or "unshelved".
	Exception string `json:"exception,omitempty"`
}

// Why gives the chains that lead from the manifest to a locked skill: for the
// manifest itself and for each skill that requires it, the shortest. Each set
// that has the skill gives a chain too, even if the project has removed or replaced it.
func (p *Project) Why(ctx context.Context, name string) ([][]Link, error) {
	s, err := p.begin(ctx, access{offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	if err := s.needLocked(name); err != nil && len(s.setsWith(name)) == 0 {
		return nil, err
	}

	chains := [][]Link{}
	reached, parent := map[string]Link{}, map[string]string{}
	chainTo := func(last string, link Link) []Link {
		chain := []Link{link}
		for ; last != ""; last = parent[last] {
			chain = append(chain, reached[last])
		}

		slices.Reverse(chain)
		return chain
	}

	var queue []string
	visit := func(from, to, requirement string) {
		link := Link{Name: to, Version: label(s.locked[to]), Requirement: requirement}
		if reached[from].Set {
			link.Exception = s.exception(from, to)
		}

		if _, seen := reached[to]; to == name {
			chains = append(chains, chainTo(from, link))
		} else if !seen {
			reached[to], parent[to], queue = link, from, append(queue, to)
		}
	}

	for _, root := range s.locked.Names() {
		if entry, ok := s.manifest.Skills[root]; ok && !entry.FromSet {
			visit("", root, entry.Range+entry.Ref)
		}
	}

	for _, setName := range s.sets.Names() {
		asked, isAsked := s.manifest.Sets[setName]
		if !isAsked {
			continue
		}

		set := s.sets[setName]
		reached[setName] = Link{Name: setName, Version: label(set.Entry), Requirement: asked.Range + asked.Ref, Set: true}
		if setName == name {
			chains = append(chains, []Link{reached[setName]})
		}

		for _, member := range slices.Sorted(maps.Keys(set.Members)) {
			if member == name || !slices.Contains(asked.Without, member) {
				visit(setName, member, strings.TrimSuffix(member+"@"+set.Members[member].Range+set.Members[member].Ref, "@"))
			}
		}
	}

	for ; len(queue) > 0; queue = queue[1:] {
		for _, requirement := range s.locked[queue[0]].Requires {
			visit(queue[0], requirement.Folder, requirement.String())
		}
	}
	return chains, nil
}
