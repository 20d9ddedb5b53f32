package rank

import (
	"math"
	"slices"
)

const (
	// A handful of documents cannot show which terms are common, so rarity is
	// reckoned as if there were at least this many.
	minCollection = 50

	// Of the earlier documents with a term, only this many are candidates, which keeps the time linear.
	maxCandidates = 16

	minSharedTerms = 3 // fewer may be a placeholder, such as "TODO"
)

// A Pair is two documents whose titles and summaries share a term.
type Pair struct {
	Earlier, Later int
	// Likeness is the cosine of the weights that a search gives their terms: 0
	// for nothing in common, and 1 for the same text.
	Likeness float64
	// SameWords is the share of their summaries' terms that both have, or 0 if
	// those are too few to say anything.
	SameWords float64
	// Named is 0 unless one has every term of the other's title, and those are at
	// least two. Then it counts them, and twice those that are in both titles.
	Named int
}

// A feature is a term of one document.
type feature struct {
	term   int
	weight float64
	counts counts
}

// A holder is a document that has a term, with the term's weight there.
type holder struct {
	doc    int
	weight float64
}

// Alike returns the pairs of documents that are at least this alike, in the
// order of the later one. Bodies are ignored.
func (ix Index) Alike(least float64) []Pair {
	vectors := ix.vectors()
	holders := make([][]holder, ix.terms()) // for each term, the documents so far that have it
	seen := make([]float64, len(vectors))   // the part of each candidate's likeness that holders show

	var pairs []Pair
	var candidates []int
	for later, vector := range vectors {
		candidates = candidates[:0]
		for _, f := range vector {
			recent := holders[f.term][max(len(holders[f.term])-maxCandidates, 0):]
			for _, h := range recent {
				if seen[h.doc] == 0 {
					candidates = append(candidates, h.doc)
				}
				seen[h.doc] += h.weight * f.weight
			}
			holders[f.term] = append(holders[f.term], holder{later, f.weight})
		}

		for _, earlier := range candidates {
			promising := seen[earlier] >= least/2
			seen[earlier] = 0
			if !promising {
				continue
			}

			if likeness := dot(vectors[earlier], vector); likeness >= least {
				named := max(titleHeld(vectors[earlier], vector), titleHeld(vector, vectors[earlier]))
				pairs = append(pairs, Pair{earlier, later, likeness, sameWords(vectors[earlier], vector), named})
			}
		}
	}
	return pairs
}

// vectors returns each document's features in the order of terms, scaled to length 1.
func (ix Index) vectors() [][]feature {
	c := collect(ix)
	vectors := make([][]feature, ix.documents())
	var inHead []posting
	for term := range ix.terms() {
		_, postings := ix.record(term)
		inHead = inHead[:0]
		for doc, counts := range each(postings) {
			if counts[title] > 0 || counts[summary] > 0 {
				inHead = append(inHead, posting{doc, counts})
			}
		}

		rarity := idf(len(inHead), max(len(vectors), minCollection))
		for _, p := range inHead {
			vectors[p.doc] = append(vectors[p.doc], feature{term, rarity * saturate(c.headFrequency(p)), p.counts})
		}
	}

	for _, vector := range vectors {
		length := math.Sqrt(dot(vector, vector))
		for i := range vector {
			vector[i].weight /= length
		}
	}
	return vectors
}

func dot(x, y []feature) float64 {
	sum := 0.0
	for i, j := 0, 0; i < len(x) && j < len(y); {
		switch {
		case x[i].term < y[j].term:
			i++
		case x[i].term > y[j].term:
			j++
		default:
			sum += x[i].weight * y[j].weight
			i, j = i+1, j+1
		}
	}
	return sum
}

// sameWords is [Pair.SameWords].
func sameWords(x, y []feature) float64 {
	both, either := 0, 0
	for len(x) > 0 || len(y) > 0 {
		inX := len(y) == 0 || (len(x) > 0 && x[0].term <= y[0].term)
		inY := len(x) == 0 || (len(y) > 0 && y[0].term <= x[0].term)

		summaries := 0
		if inX {
			summaries += int(min(x[0].counts[summary], 1))
			x = x[1:]
		}
		if inY {
			summaries += int(min(y[0].counts[summary], 1))
			y = y[1:]
		}

		both += summaries / 2
		either += min(summaries, 1)
	}

	if both < minSharedTerms {
		return 0
	}
	return float64(both) / float64(either)
}

// titleHeld is [Pair.Named] for y's title in x.
func titleHeld(x, y []feature) int {
	terms, inBothTitles := 0, 0
	for _, wanted := range y {
		if wanted.counts[title] == 0 {
			continue
		}

		i := slices.IndexFunc(x, func(f feature) bool { return f.term == wanted.term })
		if i < 0 {
			return 0
		}

		terms++
		if x[i].counts[title] > 0 {
			inBothTitles++
		}
	}

	if terms < 2 {
		return 0
	}
	return terms + inBothTitles
}
