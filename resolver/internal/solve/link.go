package solve

// A link holds what one package's versions require of another. Filing facts by
// version lets propagation pass over those of versions that are ruled out.
type link struct {
	from, on *node
	versions set                // of from, that have a fact here
	facts    []*incompatibility // by version of from

	// The sets that the facts allow, end to end. Propagation spends most of its
	// time reading them, so they are kept close together.
	words []uint64
}

// add files the fact that one version of the requirer has.
func (l *link) add(version int, inc *incompatibility) {
	l.versions.add(version)
	l.facts[version] = inc

	allowed := inc.fact.allowed
	start := version * allowed.words()
	l.words[start] = allowed.low
	copy(l.words[start+1:], allowed.high)
}

// allowed is what one version of the requirer allows.
func (l *link) allowed(version int) set {
	size := l.on.anything.words()
	words := l.words[version*size : (version+1)*size]
	return set{words[0], words[1:]}
}

// mayRuleOut reports whether a version's requirement can no longer be met, or
// is on its own package, where that version alone must meet it.
func (l *link) mayRuleOut(version int) bool {
	return l.versions.has(version) && (l.from == l.on || !l.on.possible.overlaps(l.allowed(version)))
}

// linkTo finds or makes a link with room for version. A version that names a
// package twice takes two.
func (n *node) linkTo(on *node, version int) *link {
	for _, l := range n.requires {
		if l.on == on && !l.versions.has(version) {
			return l
		}
	}

	l := &link{
		from: n, on: on, versions: n.anything.empty(),
		facts: make([]*incompatibility, len(n.versions)),
		words: make([]uint64, len(n.versions)*on.anything.words()),
	}
	n.requires = append(n.requires, l)
	on.requiredBy = append(on.requiredBy, l)
	return l
}

// applyFacts draws the conclusions from a change to n.
func (s *solver) applyFacts(n *node) (conflict *incompatibility) {
	for _, l := range n.requires {
		if inc := s.ruleOutUnmet(l); inc != nil {
			return inc
		}
		s.ruleOutUnwanted(l)
	}

	for _, l := range n.requiredBy {
		if inc := s.ruleOutUnmet(l); inc != nil {
			return inc
		}
	}
	return nil
}

// ruleOutUnwanted narrows the required package to what some possible version of
// the requirer allows. It follows ruleOutUnmet, so something is left.
func (s *solver) ruleOutUnwanted(l *link) {
	if l.from == l.on || !l.from.possible.within(l.versions) {
		return
	}

	wanted := l.on.anything.empty()
	for version := range l.from.possible.members {
		wanted = wanted.union(l.allowed(version))
	}

	if !l.on.possible.within(wanted) {
		s.assign(l.on, l.on.possible.intersect(wanted), reason{link: l})
	}
}

// combined derives what these versions of the requirer require between them.
func (l *link) combined(versions set) *incompatibility {
	var all *incompatibility
	covered := versions.empty()
	for version := range versions.members {
		if covered.has(version) {
			continue
		}

		inc := l.facts[version]
		covered = covered.union(inc.fact.versions)
		if all == nil {
			all = inc
		} else {
			all = resolve(all, inc, l.from)
		}
	}
	return all
}

// applyVersion applies the requirement that one version has in l.
func (s *solver) applyVersion(l *link, version int) (conflict *incompatibility) {
	if s.apply(l.facts[version]) {
		return l.facts[version]
	}
	return nil
}

// ruleOutUnmet rules out the versions whose requirement in l can no longer be met.
func (s *solver) ruleOutUnmet(l *link) (conflict *incompatibility) {
	unmet := l.versions.empty()
	for version := range l.from.possible.intersect(l.versions).members {
		if !l.on.possible.overlaps(l.allowed(version)) {
			unmet.add(version)
		}
	}
	if unmet.first() < 0 {
		return nil
	}

	// One assignment for them all keeps the trail short.
	if l.from != l.on && !l.from.possible.within(unmet) {
		s.assign(l.from, l.from.possible.without(unmet), reason{link: l})
		return nil
	}

	for version := range unmet.members {
		if inc := s.applyVersion(l, version); inc != nil {
			return inc
		}
	}
	return nil
}
