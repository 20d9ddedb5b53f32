package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"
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

// A tally is a document's match while the terms are added up.
type tally struct {
	Match
	titleShare float64 // how much of the title the query holds, up to 1
	titleScore float64 // the part of Score that those terms gave
}

// A posting says how often a document holds a term.
type posting struct {
	doc    int
	counts counts
}

// A collection is one or more indexes, whose documents are numbered in a row.
type collection struct {
	indexes []Index
	lengths [][fields]float64
	mean    [fields]float64
}

func collect(indexes ...Index) *collection {
	total := 0
	for _, ix := range indexes {
		total += ix.documents()
	}

	c := &collection{indexes: indexes, lengths: make([][fields]float64, 0, total)}
	for _, ix := range indexes {
		for doc := range ix.documents() {
			var lengths [fields]float64
			for field := range fields {
				lengths[field] = float64(ix.length(doc, field))
				c.mean[field] += lengths[field] / float64(total)
			}
			c.lengths = append(c.lengths, lengths)
		}
	}
	return c
}

// Search returns every match, best first. Title and summary are scored as one
// BM25F field and the body as another, so no body can drown out a title.
func (ix Index) Search(query string) []Match { return Search(query, ix) }

// Search ranks the documents of several indexes as one collection. Those of each
// index are numbered after those of the one before.
func Search(query string, indexes ...Index) []Match {
	c := collect(indexes...)
	tallies := make([]tally, len(c.lengths))
	var postings []posting
	for _, a := range parseQuery(query) {
		postings = c.appendPostings(postings[:0], a)
		c.score(a, postings, tallies)
	}

	matches := []Match{}
	for doc, t := range tallies {
		if t.Score == 0 {
			continue
		}

		// A short title has few terms to score with, and a long query shares some
		// with everything. So a title that the query holds in full counts twice.
		t.Doc = doc
		t.Score += t.titleShare * t.titleShare * t.titleScore
		matches = append(matches, t.Match)
	}

	slices.SortFunc(matches, func(x, y Match) int { return cmp.Or(cmp.Compare(y.Score, x.Score), x.Doc-y.Doc) })
	return matches
}

// score adds what one ask gives each document that answers it.
func (c *collection) score(a ask, postings []posting, tallies []tally) {
	inHead := 0
	for _, p := range postings {
		if p.counts[title] > 0 || p.counts[summary] > 0 {
			inHead++
		}
	}

	n := len(c.lengths)
	rarity, headRarity := idf(len(postings), n), idf(inHead, n)
	evidence := min(1, headRarity/idf(1, n))

	// Rarity weighs the query too, so that a long text's filler counts for little.
	// Only bodies show what is filler: "want" and "following" are rare in summaries.
	weight := a.weight * rarity
	for _, p := range postings {
		head, rest := c.headFrequency(p), c.frequency(p, body)
		score := weight * (headRarity*saturate(head) + bodyWeight*rarity*saturate(rest))

		t := &tallies[p.doc]
		t.Score += score
		if head == 0 || a.match == prefix {
			continue
		}

		t.Evidence += evidence
		if p.counts[title] > 0 {
			t.Titled = true
			t.titleShare = min(1, t.titleShare+float64(p.counts[title])/c.lengths[p.doc][title])
			t.titleScore += score
		}
	}
}

// idf is the rarity of a term that some of n documents hold.
func idf(holders, n int) float64 {
	return math.Log(1 + (float64(n-holders)+0.5)/(float64(holders)+0.5))
}

// saturate makes each repeat of a term count for less than the one before.
func saturate(frequency float64) float64 { return frequency / (k1 + frequency) }

// frequency is a term's count in a field, as if the field were of average length.
func (c *collection) frequency(p posting, field int) float64 {
	return float64(p.counts[field]) / (1 - b + b*c.lengths[p.doc][field]/max(c.mean[field], 1))
}

func (c *collection) headFrequency(p posting) float64 {
	return titleWeight*c.frequency(p, title) + c.frequency(p, summary)
}

// appendPostings adds a posting for each document that answers a.
func (c *collection) appendPostings(postings []posting, a ask) []posting {
	first := 0
	for _, ix := range c.indexes {
		for doc, counts := range each(ix.answer(a)) {
			postings = append(postings, posting{first + doc, counts})
		}
		first += ix.documents()
	}
	return postings
}

// answer returns the postings of the terms that answer a, as if they were one term.
func (ix Index) answer(a ask) []byte {
	if a.match == whole {
		return ix.lookup(a.term)
	}

	// Terms are sorted, so those with a prefix are in a row, and unspaced ones follow ASCII.
	from, to := ix.seek(a.term+"\x00"), ix.seek(a.term+"\xff")
	if a.match == character {
		from, to = ix.seek("\x80"), ix.terms()
	}

	sums := make([]counts, ix.documents())
	for i := from; i < to; i++ {
		term, postings := ix.record(i)
		if !strings.Contains(string(term), a.term) {
			continue
		}

		for doc, counts := range each(postings) {
			for field, count := range counts {
				sums[doc][field] += min(count, math.MaxUint8-sums[doc][field])
			}
		}
	}

	var merged postingList
	for doc, sum := range sums {
		if sum != (counts{}) {
			merged.add(doc, sum)
		}
	}
	return merged.data
}
