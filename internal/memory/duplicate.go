package memory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/text"
)

const (
	sharedPercent = 80 // of all their words, for two memories to be alike
	maxCandidates = 50 // compared for each word, which keeps the search linear
)

type wordBag map[string]bool

// wordSet takes each character as a word in scripts that have no spaces.
func wordSet(m Memory) wordBag {
	set := wordBag{}
	for _, word := range words(strings.ToLower(cmp.Or(m.Body, m.Description))) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
			set[word] = true
			continue
		}
		for _, r := range word {
			set[string(r)] = true
		}
	}
	return set
}

// alike is false where one denies and the other does not: that is a
// contradiction, and dropping either would settle it.
func alike(a, b wordBag) bool {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return shared > 0 && 100*shared >= sharedPercent*(len(a)+len(b)-shared) && a.denies() == b.denies()
}

func (w wordBag) denies() bool {
	// "t" is what is left of don't and can't.
	return slices.ContainsFunc([]string{"no", "not", "never", "t", "avoid", "不", "别", "没"}, func(word string) bool { return w[word] })
}

// duplicates maps a memory's path to one that it repeats. The more
// widely shared of the two is the original.
func duplicates(memories []Memory) map[string]Memory {
	memories = slices.Clone(memories)
	reach := map[Scope]int{Organisation: 2, Team: 1}
	slices.SortStableFunc(memories, func(a, b Memory) int { return reach[b.Scope] - reach[a.Scope] })
	sets := make([]wordBag, len(memories))
	uses := map[string]int{}
	for i, m := range memories {
		sets[i] = wordSet(m)
		for word := range sets[i] {
			uses[word]++
		}
	}
	originals := map[string]Memory{}
	holders := map[string][]int{}
	for i, set := range sets {
		// Two sets that are alike share one of their rarest words.
		rare := slices.SortedFunc(maps.Keys(set), func(a, b string) int { return cmp.Or(uses[a]-uses[b], strings.Compare(a, b)) })
		rare = rare[:min(len(rare), len(rare)-len(rare)*sharedPercent/100+1)]
		var candidates []int
		for _, word := range rare {
			candidates = append(candidates, holders[word]...)
		}
		slices.Sort(candidates)
		candidates = slices.Compact(candidates)
		if at := slices.IndexFunc(candidates, func(j int) bool { return alike(set, sets[j]) }); at >= 0 {
			originals[memories[i].Path] = memories[candidates[at]]
			continue
		}
		for _, word := range rare {
			if len(holders[word]) < maxCandidates {
				holders[word] = append(holders[word], i)
			}
		}
	}
	return originals
}

// ownWords names what would go with m, since one word can make another fact.
func ownWords(m, original Memory) string {
	own, theirs := wordSet(m), wordSet(original)
	maps.DeleteFunc(own, func(word string, _ bool) bool { return theirs[word] })
	if len(own) == 0 {
		return ""
	}
	return ", but only this one has: " + text.Some(slices.Sorted(maps.Keys(own)), 5)
}
