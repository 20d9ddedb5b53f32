package solve

import "slices"

// A term holds when its package's outcome is in the set.
type term struct {
	node *node
	set  set
}

func (t term) holds() bool { return t.node.possible.within(t.set) }

// An incompatibility lists terms, one to a package, that cannot all hold. With
// no terms, it says that there is no solution. It either restates a fact or
// follows from two other incompatibilities.
type incompatibility struct {
	terms  []term
	fact   *fact
	causes [2]*incompatibility
}

// A fact is a requirement, and who has it.
type fact struct {
	from     *node // nil for the project
	versions set   // of from
	on       *node
	written  string
	allowed  set // of on
}

type factKey struct {
	from, on         *node
	written, allowed string
}

// addFact records f, which is about one version. Versions with the same
// requirement share one incompatibility, so that one conflict rules them all
// out. Widening it in place is sound: whatever followed from it still does.
func (s *solver) addFact(f *fact) {
	key := factKey{f.from, f.on, f.written, f.allowed.key()}
	inc, known := s.facts[key]
	if known {
		inc.fact.versions = inc.fact.versions.union(f.versions)
	} else {
		inc = &incompatibility{fact: f}
		s.facts[key] = inc
	}
	inc.terms = inc.fact.terms()

	version := f.versions.first()
	f.from.linkTo(f.on, version).add(version, inc)
}

func (f *fact) terms() []term {
	var terms []term
	if f.from != nil {
		terms = append(terms, term{f.from, f.versions})
	}
	return withTerm(terms, term{f.on, f.on.anything.without(f.allowed)})
}

// withTerm adds the condition t, unless it always holds.
func withTerm(terms []term, t term) []term {
	if t.node.anything.within(t.set) {
		return terms
	}

	if i := slices.IndexFunc(terms, func(u term) bool { return u.node == t.node }); i >= 0 {
		terms[i].set = terms[i].set.intersect(t.set)
		return terms
	}
	return append(terms, t)
}

// resolve combines two incompatibilities that both mention pivot: if the other
// terms of both hold, then neither's term for pivot can.
func resolve(a, b *incompatibility, pivot *node) *incompatibility {
	terms := make([]term, 0, len(a.terms)+len(b.terms))
	either := pivot.anything.empty()
	for _, t := range a.terms {
		if t.node == pivot {
			either = either.union(t.set)
		} else {
			terms = append(terms, t)
		}
	}

	for _, t := range b.terms {
		if t.node == pivot {
			either = either.union(t.set)
		} else {
			terms = withTerm(terms, t)
		}
	}
	return &incompatibility{terms: withTerm(terms, term{pivot, either}), causes: [2]*incompatibility{a, b}}
}
