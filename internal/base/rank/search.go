package rank

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	k1, b       = 2, 0.75 // as in BM25
	titleWeight = 3       // against the summary
	bodyWeight  = 0.5
)

// A Match is a document that shares a term with the query.
type Match struct {
	Doc   int
	Score float64 // comparable within one search only
	// Evidence counts the query's terms in the title and summary, each for at
	// most 1 and less if it is common. It is comparable between collections.
	Evidence float64
	Titled   bool // a term is in the title
}

// Search returns every match, best first. Title and summary are scored as one
// BM25F field and the body as another, so no body can drown out a title.
func (ix Index) Search(query string) []Match {
	asked := map[string]float64{}
	stems{}.split(query, func(term string) { asked[term]++ })
	matches := make([]Match, ix.documents())
	n := float64(len(matches))
	var mean [fields]float64
	for doc := range matches {
		for field := range fields {
			mean[field] += float64(ix.length(doc, field)) / n
		}
	}

	idf := func(holders float64) float64 { return math.Log(1 + (n-holders+0.5)/(holders+0.5)) }
	for _, term := range slices.Sorted(maps.Keys(asked)) {
		postings := ix.lookup(term)
		var anywhere, inHead float64
		for _, c := range each(postings) {
			anywhere++
			if c[title] > 0 || c[summary] > 0 {
				inHead++
			}
		}

		rarity, headRarity := idf(anywhere), idf(inHead)

		// Rarity weighs the query too, so that a long text's filler counts for little.
		weight, evidence := math.Sqrt(asked[term])*headRarity, min(1, headRarity/idf(1))
		for doc, c := range each(postings) {
			frequency := func(field int) float64 {
				return float64(c[field]) / (1 - b + b*float64(ix.length(doc, field))/max(mean[field], 1))
			}
			head, rest, m := titleWeight*frequency(title)+frequency(summary), frequency(body), &matches[doc]
			m.Doc = doc
			m.Score += weight * (headRarity*head/(k1+head) + bodyWeight*rarity*rest/(k1+rest))
			if head > 0 {
				m.Evidence += evidence
				m.Titled = m.Titled || c[title] > 0
			}
		}
	}

	matches = slices.DeleteFunc(matches, func(m Match) bool { return m.Score == 0 })
	slices.SortFunc(matches, func(x, y Match) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.Doc-y.Doc) })
	return matches
}
