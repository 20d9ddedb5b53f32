package solve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// How much of a long explanation is shown.
const (
	maxItems   = 4  // versions or packages in a sentence
	maxRanges  = 3  // sentences on what one package requires of another
	maxFacts   = 16 // sentences on who requires what
	maxClashes = 4  // sentences on ranges that no version matches
)

// A NoSolutionError reports requirements that cannot all be met.
type NoSolutionError struct {
	lines []string
}

// Error says who requires what, a sentence to a line, and ends with a
// conclusion. Requirements that play no part in the conflict are left out.
func (e *NoSolutionError) Error() string { return strings.Join(e.lines, "\n") }

// A withdrawer is a [Source] that can tell whether a package with no versions once had some.
type withdrawer interface {
	Withdrawn(pkg string) bool
}

// An explainer turns the facts of a proof into sentences.
type explainer struct {
	source Source
	names  map[*node]string
}

func explain(source Source, proof *incompatibility) error {
	e := explainer{source, map[*node]string{}}
	facts := fromProjectDown(premises(proof))
	return &NoSolutionError{slices.Concat(
		abridge(e.requirements(facts), maxFacts),
		abridge(e.clashes(facts), maxClashes),
		[]string{e.conclusion(facts)},
	)}
}

// premises returns the facts that proof rests on.
func premises(proof *incompatibility) []*fact {
	var facts []*fact
	seen := map[*incompatibility]bool{}
	for stack := []*incompatibility{proof}; len(stack) > 0; {
		inc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case seen[inc]:
		case inc.fact != nil:
			facts = append(facts, inc.fact)
		default:
			stack = append(stack, inc.causes[:]...)
		}

		seen[inc] = true
	}

	return facts
}

// fromProjectDown orders facts so that each chain of requirements reads
// unbroken, starting from the project.
func fromProjectDown(facts []*fact) []*fact {
	slices.SortStableFunc(facts, func(f, g *fact) int {
		return cmp.Or(f.versions.first()-g.versions.first(), f.on.order-g.on.order)
	})
	byRequirer := map[*node][]*fact{}
	for _, f := range facts {
		byRequirer[f.from] = append(byRequirer[f.from], f)
	}

	ordered := make([]*fact, 0, len(facts))
	var visit func(*node)
	visit = func(n *node) {
		own := byRequirer[n]
		delete(byRequirer, n)
		ordered = append(ordered, own...)
		for _, f := range own {
			visit(f.on)
		}
	}

	visit(nil)
	return ordered
}

func (e *explainer) requirements(facts []*fact) []string {
	var lines []string
	for _, run := range groupBy(facts, func(f *fact) [2]*node { return [2]*node{f.from, f.on} }) {
		shown := run
		if len(run) > maxRanges+1 {
			shown = run[:maxRanges]
		}

		for _, f := range shown {
			lines = append(lines, e.requirement(f))
		}

		if rest := run[len(shown):]; len(rest) > 0 {
			lines = append(lines, e.otherRanges(rest))
		}
	}

	return lines
}

func (e *explainer) requirement(f *fact) string {
	if len(f.on.versions) == 0 {
		why := "does not exist"
		if source, ok := e.source.(withdrawer); ok && source.Withdrawn(f.on.pkg) {
			why = "has only yanked versions"
		}
		return fmt.Sprintf("%s %s, which %s", e.subject(f.from, f.versions), e.name(f.on), why)
	}
	return e.subject(f.from, f.versions) + " " + e.target(f)
}

// otherRanges sums up further requirements of one package on another.
func (e *explainer) otherRanges(facts []*fact) string {
	first := facts[0]
	versions := first.versions
	for _, f := range facts {
		versions = versions.union(f.versions)
	}

	subject := e.subject(first.from, versions)
	if versions.count() > maxItems {
		subject = fmt.Sprintf("%d more versions of %s require", versions.count(), e.name(first.from))
	}
	return fmt.Sprintf("%s %s in other ranges, such as %s", subject, e.name(first.on), first.rangeText())
}

// subject starts a sentence, up to and including its verb.
func (e *explainer) subject(from *node, versions set) string {
	switch {
	case from == nil:
		return "the project requires"
	case versions.count() == 1:
		return spaced(e.name(from), from.versions[versions.first()]) + " requires"
	case versions.count() == len(from.versions) && len(from.versions) > 2:
		return "every version of " + e.name(from) + " requires"
	default:
		return e.name(from) + " " + versionList(from, versions) + " require"
	}
}

// clashes points out the ranges that no version matches, alone or together.
func (e *explainer) clashes(facts []*fact) []string {
	var lines []string
	for _, group := range groupBy(facts, func(f *fact) *node { return f.on }) {
		on := group[0].on
		if len(on.versions) == 0 {
			continue
		}

		var unmatched, matched []*fact
		for _, f := range group {
			if f.allowed.count() == 0 {
				unmatched = append(unmatched, f)
			} else {
				matched = append(matched, f)
			}
		}

		none := "no version of " + e.name(on) + " matches "
		if len(unmatched) > 0 {
			lines = append(lines, none+list(ranges(unmatched), "or")+" ("+available(on)+")")
		}

		for _, clash := range exclusive(matched) {
			lines = append(lines, none+clash)
		}
	}

	return distinct(lines)
}

// exclusive describes the ranges of one package that can apply at once but share no
// version: in pairs or, failing that, all together.
func exclusive(facts []*fact) []string {
	var clashes []string
	var common set
	together := true
	for i, f := range facts {
		var rivals []*fact
		for _, g := range facts[i+1:] {
			if f.from != nil && f.from == g.from && !f.versions.overlaps(g.versions) {
				together = false
			} else if !f.allowed.overlaps(g.allowed) {
				rivals = append(rivals, g)
			}
		}

		if others := ranges(rivals); len(others) == 1 {
			clashes = append(clashes, "both "+f.rangeText()+" and "+others[0])
		} else if len(others) > 1 {
			clashes = append(clashes, "both "+f.rangeText()+" and one of "+list(others, "or"))
		}

		if i == 0 {
			common = f.allowed
		}

		common = common.intersect(f.allowed)
	}

	if len(clashes) == 0 && len(facts) > 2 && together && common.count() == 0 {
		return []string{"all of " + list(ranges(facts), "and")}
	}
	return clashes
}

func (e *explainer) conclusion(facts []*fact) string {
	var wanted []string
	for _, f := range facts {
		if f.from == nil {
			wanted = append(wanted, e.target(f))
		}
	}

	if len(wanted) == 1 {
		return "so " + wanted[0] + " cannot be installed"
	}
	return "so " + list(wanted, "and") + " cannot be installed together"
}

func (e *explainer) target(f *fact) string { return spaced(e.name(f.on), f.written) }

func (e *explainer) name(n *node) string {
	name, ok := e.names[n]
	if !ok {
		name = e.source.Name(n.pkg)
		e.names[n] = name
	}
	return name
}

func (f *fact) rangeText() string { return cmp.Or(f.written, "*") }

func ranges(facts []*fact) []string {
	var texts []string
	for _, f := range facts {
		texts = append(texts, f.rangeText())
	}
	return distinct(texts)
}

func available(n *node) string {
	switch {
	case len(n.versions) > 1:
		return "there are " + versionList(n, n.anything)
	case n.versions[0] == "":
		return "it has no version number"
	default:
		return "there is only " + n.versions[0]
	}
}

// versionList names the best few of versions, best last, since that is usually
// oldest to newest.
func versionList(n *node, versions set) string {
	var names []string
	for i, version := range n.versions {
		if versions.has(i) {
			names = append(names, cmp.Or(version, "(unversioned)"))
		}
	}

	slices.Reverse(names[:shownOf(len(names))])
	return list(names, "and")
}

// list joins items as a sentence would, counting those that do not fit.
func list(items []string, conjunction string) string {
	if shown := shownOf(len(items)); shown < len(items) {
		items = append(items[:shown:shown], fmt.Sprintf("%d others", len(items)-shown))
	}

	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

func shownOf(items int) int {
	if items > maxItems {
		return maxItems - 1
	}
	return items
}

// abridge drops lines from the middle: a chain's start and end say the most.
func abridge(lines []string, limit int) []string {
	if len(lines) <= limit+1 {
		return lines
	}

	gap := fmt.Sprintf("(%d more lines like these)", len(lines)-limit)
	return slices.Concat(lines[:limit/2], []string{gap}, lines[len(lines)-limit/2:])
}

func spaced(name, detail string) string { return strings.TrimSuffix(name+" "+detail, " ") }

// groupBy gathers facts with the same key, in order of first appearance.
func groupBy[K comparable](facts []*fact, key func(*fact) K) [][]*fact {
	var groups [][]*fact
	position := map[K]int{}
	for _, f := range facts {
		i, ok := position[key(f)]
		if !ok {
			i = len(groups)
			position[key(f)] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}
