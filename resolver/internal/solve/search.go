package solve

import (
	"context"
	"slices"
	"sort"
)

// An assignment narrows what is possible for a package.
type assignment struct {
	node          *node
	before, after set
	level         int
	reason
}

// A reason is what forced an assignment. A decision has none.
type reason struct {
	cause *incompatibility
	link  *link // in place of cause, which is worked out only if a conflict needs it
}

func (r reason) isDecision() bool { return r == reason{} }

// causeOf returns an incompatibility by which the assignment at a position on
// the trail helped its package's term in inc to hold.
func (s *solver) causeOf(at int, inc *incompatibility) *incompatibility {
	a := s.trail[at]
	if a.link == nil {
		return a.cause
	}

	if a.node == a.link.on {
		history := a.link.from.history
		previous := history[sort.SearchInts(history, at)-1]
		return a.link.combined(s.trail[previous].after)
	}

	i := slices.IndexFunc(inc.terms, func(t term) bool { return t.node == a.node })
	ruledOut := a.before.without(inc.terms[i].set)
	return a.link.facts[ruledOut.first()]
}

func (s *solver) assign(n *node, possible set, why reason) {
	n.history = append(n.history, len(s.trail))
	s.trail = append(s.trail, assignment{n, n.possible, possible, s.level, why})
	n.possible = possible
	if why.isDecision() {
		n.decided = true
	}

	s.agenda.update(n)
	s.markChanged(n)
}

func (s *solver) markChanged(n *node) {
	if !n.changed {
		n.changed = true
		s.changed = append(s.changed, n)
	}
}

// propagate draws every conclusion from the packages that changed, and
// recovers from the conflicts that it meets.
func (s *solver) propagate(ctx context.Context) error {
	// Nearest consequences first, which keeps explanations short.
	for next := 0; next < len(s.changed); next++ {
		if err := ctx.Err(); err != nil {
			return err
		}

		n := s.changed[next]
		n.changed = false
		conflict := s.applyFacts(n)
		if conflict == nil {
			conflict = s.applyLearned(n)
		}
		if conflict == nil {
			continue
		}
		if err := s.learn(conflict); err != nil {
			return err
		}

		s.markChanged(n) // the rest of its lists are still to be read
	}

	s.changed = s.changed[:0]
	return ctx.Err()
}

// apply rules out the last term of inc if all the others hold. It reports a
// conflict if that one holds too.
func (s *solver) apply(inc *incompatibility) (conflict bool) {
	var open *term
	for i := range inc.terms {
		t := &inc.terms[i]
		if t.holds() {
			continue
		}
		if open != nil || !t.node.possible.overlaps(t.set) {
			return false
		}

		open = t
	}

	if open == nil {
		return true
	}

	s.assign(open.node, open.node.possible.without(open.set), reason{cause: inc})
	return false
}

// learn traces a conflict back until just one of its terms comes from the
// latest decision involved, then jumps to where that term can be ruled out.
func (s *solver) learn(conflict *incompatibility) error {
	s.conflicts++
	s.promote(conflict)
	for inc := conflict; ; {
		if len(inc.terms) == 0 {
			return explain(s.source, inc)
		}

		at, othersLevel := s.satisfier(inc)
		latest := s.trail[at]
		if othersLevel == latest.level {
			cause := s.causeOf(at, inc)
			s.promote(cause)
			inc = resolve(inc, cause, latest.node)
			continue
		}

		if inc != conflict {
			s.watch(inc)
		}

		s.backjump(othersLevel)
		s.apply(inc)
		return nil
	}
}

// satisfier returns the position on the trail at which the last of inc's terms came
// to hold, and the level by which all the others held.
func (s *solver) satisfier(inc *incompatibility) (at, othersLevel int) {
	last, previous := -1, -1
	for _, t := range inc.terms {
		at := s.heldSince(t)
		last, previous = max(last, at), max(previous, min(last, at))
	}

	if previous >= 0 {
		othersLevel = s.trail[previous].level
	}
	return last, othersLevel
}

// heldSince returns the position on the trail at which t came to hold.
func (s *solver) heldSince(t term) int {
	history := t.node.history
	return history[sort.Search(len(history), func(i int) bool {
		return s.trail[history[i]].after.within(t.set)
	})]
}

// promote moves inc's packages up the agenda, once there have been more than
// orderlyConflicts conflicts.
func (s *solver) promote(inc *incompatibility) {
	if s.conflicts <= s.patience {
		return
	}
	for _, t := range inc.terms {
		s.agenda.promote(t.node)
	}
}

// backjump undoes every assignment above level.
func (s *solver) backjump(level int) {
	for len(s.trail) > 0 && s.trail[len(s.trail)-1].level > level {
		a := s.trail[len(s.trail)-1]
		s.trail = s.trail[:len(s.trail)-1]
		n := a.node
		n.possible, n.history = a.before, n.history[:len(n.history)-1]
		if a.isDecision() {
			n.decided = false
		}

		s.agenda.update(n)
	}
	s.level = level
}
