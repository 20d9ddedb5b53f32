package resolver

import (
	"context"
	"slices"
)

// A Link is one step in a chain of requirements.
type Link struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Requirement is what asks for it: the range in the manifest for a chain's
	// first link, and after that the line in the skill before it.
	Requirement string `json:"requirement"`
}

// Why gives the chains that lead from the manifest to a locked skill: for the
// manifest itself and for each skill that requires it, the shortest.
func (p *Project) Why(ctx context.Context, name string) ([][]Link, error) {
	s, err := p.begin(ctx, access{offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	if err := s.needLocked(name); err != nil {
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
		link := Link{to, label(s.locked[to]), requirement}
		if _, seen := reached[to]; to == name {
			chains = append(chains, chainTo(from, link))
		} else if !seen {
			reached[to], parent[to], queue = link, from, append(queue, to)
		}
	}

	for _, root := range s.locked.Names() {
		if entry, ok := s.manifest.Skills[root]; ok {
			visit("", root, entry.Range+entry.Ref)
		}
	}

	for ; len(queue) > 0; queue = queue[1:] {
		for _, requirement := range s.locked[queue[0]].Requires {
			visit(queue[0], requirement.Folder, requirement.String())
		}
	}
	return chains, nil
}
