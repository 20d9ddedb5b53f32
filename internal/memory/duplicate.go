package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const sharedPercent = 80 // of all their words, for two memories to be alike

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

// alike is true of memories that share most words. They may still be two facts.
func alike(a, b wordBag) bool {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return shared > 0 && 100*shared >= sharedPercent*(len(a)+len(b)-shared)
}

// duplicates maps a memory's path to one that says the same in the same words,
// so that removing it loses nothing. The more widely shared is the original.
func duplicates(memories []Memory) map[string]Memory {
	memories = slices.Clone(memories)
	reach := map[Scope]int{Organisation: 2, Team: 1}
	slices.SortStableFunc(memories, func(a, b Memory) int { return reach[b.Scope] - reach[a.Scope] })

	// What other projects may need is not made needless by this project's copy.
	type statement struct {
		wording                string
		everywhere, unassigned bool
	}

	first := map[statement]Memory{}
	originals := map[string]Memory{}
	for _, m := range memories {
		key := statement{wording(m), m.everywhere, m.Unassigned}
		if original, seen := first[key]; seen {
			originals[m.Path] = original
		} else if key.wording != "" {
			first[key] = m
		}
	}
	return originals
}

// wording leaves out only what cannot change a fact: spacing, "the", the mark
// that ends a clause, and the case of plain words. Flags and paths keep theirs.
func wording(m Memory) string {
	var kept []string
	for word := range strings.FieldsSeq(m.fact()) {
		word = cmp.Or(strings.TrimRight(word, ".,;!。，；！"), word)
		if !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			word = strings.ToLower(word)
		}
		if word != "the" {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}
