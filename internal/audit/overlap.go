package audit

import (
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/rank"
)

// nearCopy is the share of words at which two descriptions say the same.
const nearCopy = 0.6

// The least [rank.Pair.Likeness] at which two skills compete.
const (
	likeIfNamed  = 0.35 // if one has the two words of the other's name, which may be chance
	likeIfCalled = 0.2  // if the name is longer, or partly its own as well
)

// overlaps pairs each listed skill with a more costly one that competes for the same requests.
func overlaps(skills []Skill) []Finding {
	var listed []Skill
	var heads []rank.Document
	for _, s := range skills {
		if s.AlwaysOn > 0 {
			listed = append(listed, s)
			heads = append(heads, rank.Document{Title: s.Name, Summary: s.description})
		}
	}

	closest := make([]rank.Pair, len(listed))
	for _, pair := range rank.Build(heads).Alike(likeIfCalled) {
		if pair.Likeness > closest[pair.Later].Likeness && compete(pair, listed[pair.Earlier].Name, listed[pair.Later].Name) {
			closest[pair.Later] = pair
		}
	}

	var found []Finding
	for _, pair := range closest {
		if pair.Likeness == 0 {
			continue
		}

		dearer, cheaper := listed[pair.Earlier], listed[pair.Later]
		found = append(found, Finding{Kind: "overlap", Skills: []string{dearer.Name, cheaper.Name}, Saves: cheaper.AlwaysOn, Per: "request",
			Message: fmt.Sprintf("%s and %s may compete for the same requests: merge them, or shelve one", dearer.Name, cheaper.Name)})
	}
	return found
}

// compete judges a pair of skills with the names a and b.
func compete(pair rank.Pair, a, b string) bool {
	if a == b {
		return false
	}

	named := pair.Named > 2 || (pair.Named == 2 && pair.Likeness >= likeIfNamed)
	return pair.SameWords >= nearCopy || (named && !siblings(a, b))
}

// siblings reports whether two names start alike and then part, as search-flights
// and search-hotels do. Such skills mention each other, but divide the work.
func siblings(a, b string) bool {
	firstA, _, _ := strings.Cut(a, "-")
	firstB, _, _ := strings.Cut(b, "-")
	return firstA == firstB && !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}
