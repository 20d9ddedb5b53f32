package rank

import "slices"

// Terms returns the distinct terms that an index would hold for text, sorted.
func Terms(text string) []string {
	var terms []string
	stems{}.split(text, func(term string) { terms = append(terms, term) })

	slices.Sort(terms)
	return slices.Compact(terms)
}
