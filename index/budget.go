package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
)

func searchHint(omitted int) string {
	if omitted == 0 {
		return ""
	}
	return text.Count(omitted, "more skill") + ": run `shelf search QUERY`, then `shelf load NAME`.\n"
}

// fit returns the fullest rendering that it finds within the budget. Token
// counts do not add up across joins, so each candidate is counted whole.
func fit(skills []Entry, budget int, render func(kept []Entry, omitted int) string) (string, bool) {
	whole := render(skills, 0)
	if budget == 0 || Count(whole) <= budget {
		return whole, true
	}

	kept := slices.Clone(skills)
	for i := range kept {
		kept[i].Description = ""
	}

	if Count(render(kept, 0)) > budget {
		return fullest(len(kept)-1, budget, func(n int) string { return render(kept[:n], len(kept)-n) })
	}

	cuts := fairCuts(skills)
	return fullest(len(cuts), budget, func(n int) string {
		shortened := slices.Clone(kept)
		for _, c := range cuts[:n] {
			shortened[c.skill].Description = c.text
		}
		return render(shortened, 0)
	})
}

// fullest finds the longest of the candidates 0 to last that fits, by binary
// search. It returns only a candidate whose tokens it has counted.
func fullest(last, budget int, candidate func(int) string) (best string, found bool) {
	for low, high := 0, last; low <= high; {
		middle := (low + high) / 2
		if s := candidate(middle); Count(s) <= budget {
			best, found, low = s, true, middle+1
		} else {
			high = middle - 1
		}
	}
	return best, found
}

// A cut is a skill's description up to the end of one of its sentences.
type cut struct {
	skill, sentence int
	text            string
}

// fairCuts gives every skill its first sentence, shortest first, before any
// gets a second.
func fairCuts(skills []Entry) []cut {
	var cuts []cut
	for i, entry := range skills {
		description := text.Line(entry.Description)
		for n, end := range sentenceEnds(description) {
			cuts = append(cuts, cut{i, n, description[:end]})
		}
	}

	slices.SortStableFunc(cuts, func(a, b cut) int {
		return cmp.Or(cmp.Compare(a.sentence, b.sentence), cmp.Compare(len(a.text), len(b.text)))
	})
	return cuts
}

// sentenceEnds returns the offset after each sentence of a line, the last being its length.
func sentenceEnds(s string) []int {
	var ends []int
	next := 0
	for i, r := range s {
		if i < next || !strings.ContainsRune(".!?。！？", r) {
			continue
		}

		rest := strings.TrimLeft(s[i:], `.!?。！？"')”’」』）`)
		next = len(s) - len(rest)
		if rest == "" {
			break
		}

		following, _ := utf8.DecodeRuneInString(rest[1:])
		fullWidthStop := r >= utf8.RuneSelf
		endsSentence := fullWidthStop || (rest[0] == ' ' && !unicode.IsLower(following) && !endsInAbbreviation(s[:i]))
		if endsSentence {
			ends = append(ends, next)
		}
	}

	return append(ends, len(s))
}

func endsInAbbreviation(s string) bool {
	word := strings.ToLower(s[strings.LastIndexAny(s, " (")+1:])
	return len(word) == 1 || slices.Contains([]string{"e.g", "i.e", "vs", "cf", "incl", "approx", "u.s", "dr", "mr", "mrs", "ms", "prof", "st", "mt", "fig"}, word)
}
