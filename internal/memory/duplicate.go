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

// similar reports whether two memories share most of their words. They may still state
// different facts.
func similar(a, b wordBag) bool {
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
	audience := map[Scope]int{Organisation: 2, Team: 1}
	slices.SortStableFunc(memories, func(a, b Memory) int { return audience[b.Scope] - audience[a.Scope] })

	// A memory that other projects see is never a duplicate of one that they do not.
	type statement struct {
		normalizedFact         string
		everywhere, unassigned bool
	}

	first := map[statement]Memory{}
	originals := map[string]Memory{}
	for _, m := range memories {
		key := statement{normalizedFact(m), m.everywhere, m.Unassigned}
		if original, seen := first[key]; seen {
			originals[m.Path] = original
		} else if key.normalizedFact != "" {
			first[key] = m
		}
	}
	return originals
}

// normalizedFact returns a memory's text without the differences that cannot change
// its meaning: spacing, "the", closing punctuation, and the case of plain words. Flags
// and paths keep their case.
func normalizedFact(m Memory) string {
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
