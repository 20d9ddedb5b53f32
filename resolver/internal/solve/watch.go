package solve

import "slices"

// watch files a learned incompatibility under just its first two terms. It can
// be long, and nothing follows from it while two of its terms do not hold. The
// two that held last go first, as a backjump undoes those first.
func (s *solver) watch(inc *incompatibility) {
	slices.SortFunc(inc.terms, func(t, u term) int { return s.heldSince(u) - s.heldSince(t) })
	for _, t := range inc.terms[:min(2, len(inc.terms))] {
		t.node.watchers = append(t.node.watchers, inc)
	}
}

// applyLearned visits the incompatibilities that watch n.
func (s *solver) applyLearned(n *node) (conflict *incompatibility) {
	n.watchers = slices.DeleteFunc(n.watchers, func(inc *incompatibility) (moved bool) {
		terms := inc.terms
		if conflict != nil || len(terms) < 2 {
			return false
		}
		if terms[0].node == n {
			terms[0], terms[1] = terms[1], terms[0]
		}
		if !terms[1].holds() || !terms[0].node.possible.overlaps(terms[0].set) {
			return false
		}

		for i := 2; i < len(terms); i++ {
			if !terms[i].holds() {
				terms[1], terms[i] = terms[i], terms[1]
				terms[1].node.watchers = append(terms[1].node.watchers, inc)
				return true
			}
		}

		if s.apply(inc) {
			conflict = inc
		}
		return false
	})
	return conflict
}
