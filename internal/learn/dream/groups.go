package dream

import (
	"fmt"
	"math"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Group is a set of conversations that open with similar requests.
type Group struct {
	Conversations int     `json:"conversations"`
	Requests      []Quote `json:"requests"`
	Command       string  `json:"command"` // makes a skill of the first of them
}

// A request is the first real turn of a thread.
type request struct {
	source *Source
	turn   passage
	terms  []string
	weight float64 // of all its terms
}

// groupSimilarRequests groups the threads' opening requests by the terms that they
// share, a rare term counting for more. The largest group is first.
func groupSimilarRequests(threads []thread) []Group {
	const minSharedTerms, minLikeness = 2, 0.45

	requests, weights := openingRequests(threads)

	// Each request joins the group whose first member is most similar to it.
	var groups [][]request
	groupsWith := map[string][]int{}
	for _, r := range requests {
		count, shared := map[int]int{}, map[int]float64{}
		for _, term := range r.terms {
			for _, i := range groupsWith[term] {
				count[i]++
				shared[i] += weights[term]
			}
		}

		best, bestLikeness := -1, minLikeness
		for i, weight := range shared {
			likeness := weight / math.Sqrt(r.weight*groups[i][0].weight)
			isBetter := likeness > bestLikeness || (likeness == bestLikeness && i < best)
			if count[i] >= minSharedTerms && isBetter {
				best, bestLikeness = i, likeness
			}
		}

		if best >= 0 {
			groups[best] = append(groups[best], r)
			continue
		}

		for _, term := range r.terms {
			groupsWith[term] = append(groupsWith[term], len(groups))
		}

		groups = append(groups, []request{r})
	}

	found := []Group{}
	for _, members := range groups {
		if len(members) >= minConversations {
			found = append(found, groupOf(members))
		}
	}

	slices.SortStableFunc(found, func(a, b Group) int { return b.Conversations - a.Conversations })
	return found
}

// openingRequests takes each thread's first turn that says more than a greeting
// does, and weighs each term by how few requests have it.
func openingRequests(threads []thread) ([]request, map[string]float64) {
	const opening = 200 // characters; the rest is usually pasted material

	var requests []request
	weights := map[string]float64{}
	for _, t := range threads {
		for _, turn := range t[0].Turns {
			terms := rank.Terms(abridge(turn.Text, opening))
			if len(terms) < 2 {
				continue
			}

			requests = append(requests, request{source: t[0], turn: turn, terms: terms})
			for _, term := range terms {
				weights[term]++
			}

			break
		}
	}

	for term, count := range weights {
		weights[term] = math.Log(1 + float64(len(requests)+10)/count) // the 10 smooths the weights of a small sample
	}

	for i, r := range requests {
		for _, term := range r.terms {
			requests[i].weight += weights[term]
		}
	}
	return requests, weights
}

func groupOf(members []request) Group {
	// The more the person said, the more there is to learn from.
	slices.SortStableFunc(members, func(a, b request) int { return len(b.source.Turns) - len(a.source.Turns) })

	fullest := members[0].source
	group := Group{Conversations: len(members), Command: "shelf distill " + text.ShellWord(fullest.File)}
	if fullest.Number > 0 {
		group.Command += fmt.Sprintf(" --conversation %d", fullest.Number)
	}

	for _, r := range members[:min(len(members), maxQuotes)] {
		group.Requests = append(group.Requests, Quote{r.source.File, r.turn.Line, abridge(r.turn.Text, 120)})
	}
	return group
}
