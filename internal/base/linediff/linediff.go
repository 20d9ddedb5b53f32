// Package linediff compares and merges text by lines.
//
// [Unified] and [Patch] write differences as git apply takes them, and [Merge]
// joins two sets of changes to one text. Time grows about linearly with the
// input: where the shortest difference is costly to find, a longer one is given.
package linediff

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// IsText reports whether data can be compared by lines. As in git, a NUL says no.
func IsText(data []byte) bool { return bytes.IndexByte(data, 0) < 0 }

// A hunk replaces the old lines [Start, End) with the new [ReplStart, ReplEnd).
type hunk = lcs.Diff

// split keeps each line's ending.
func split(text string) []string { return slices.Collect(strings.Lines(text)) }

// compare returns hunks in order, with at least one equal line between any two.
func compare(a, b []string) []hunk {
	// lcs gives up after a hundred changed lines, and calls the rest one hunk.
	const large = 50
	var hunks []hunk
	for _, h := range lcs.DiffLines(a, b) {
		if h.End-h.Start+h.ReplEnd-h.ReplStart < large {
			hunks = append(hunks, h)
			continue
		}

		i, j := h.Start, h.ReplStart
		for _, next := range append(anchors(a, b, h), pair{h.End, h.ReplEnd}) {
			if gapA, gapB := a[i:next.a], b[j:next.b]; !slices.Equal(gapA, gapB) {
				for _, g := range lcs.DiffLines(gapA, gapB) {
					hunks = append(hunks, hunk{Start: i + g.Start, End: i + g.End, ReplStart: j + g.ReplStart, ReplEnd: j + g.ReplEnd})
				}
			}
			i, j = next.a+1, next.b+1
		}
	}

	return slide(a, b, hunks)
}

type pair struct{ a, b int }

// anchors is the longest ordered run of lines that occur once on each side of h.
func anchors(a, b []string, h hunk) []pair {
	type sighting struct{ inA, inB, atB int }
	seen := make(map[string]sighting, h.End-h.Start)
	for _, line := range a[h.Start:h.End] {
		seen[line] = sighting{inA: seen[line].inA + 1}
	}

	for j := h.ReplStart; j < h.ReplEnd; j++ {
		if s, ok := seen[b[j]]; ok {
			seen[b[j]] = sighting{s.inA, s.inB + 1, j}
		}
	}

	var unique []pair
	var tails, previous []int // indexes into unique
	for i := h.Start; i < h.End; i++ {
		s := seen[a[i]]
		if s.inA != 1 || s.inB != 1 {
			continue
		}

		length := sort.Search(len(tails), func(k int) bool { return unique[tails[k]].b > s.atB })
		before := -1
		if length > 0 {
			before = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, 0)
		}

		tails[length] = len(unique)
		unique, previous = append(unique, pair{i, s.atB}), append(previous, before)
	}

	run := make([]pair, len(tails))
	for k := len(run) - 1; k >= 0; k-- {
		run[k] = unique[tails[k]]
		if k > 0 {
			tails[k-1] = previous[tails[k]]
		}
	}
	return run
}

// slide moves each insertion or deletion among repeated lines as far down as it
// goes, so that one change made on both sides of a merge is seen at one place.
func slide(a, b []string, hunks []hunk) []hunk {
	var slid []hunk
	for i, h := range hunks {
		if last := len(slid) - 1; last >= 0 && slid[last].End == h.Start {
			h.Start, h.ReplStart, slid = slid[last].Start, slid[last].ReplStart, slid[:last]
		}

		limit := len(a)
		if i+1 < len(hunks) {
			limit = hunks[i+1].Start
		}

		onlyAddsOrRemoves := h.Start == h.End || h.ReplStart == h.ReplEnd
		for onlyAddsOrRemoves && h.End < limit && a[h.Start] == b[h.ReplStart] {
			h = hunk{Start: h.Start + 1, End: h.End + 1, ReplStart: h.ReplStart + 1, ReplEnd: h.ReplEnd + 1}
		}

		slid = append(slid, h)
	}

	return slid
}
