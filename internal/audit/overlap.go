package audit

import (
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/rank"
)

// The least [rank.Pair.Likeness] at which two skills compete.
const (
	nearCopy     = 0.7  // of the descriptions alone
	likeIfNamed  = 0.35 // if one has the two words of the other's name, which may be chance
	likeIfCalled = 0.2  // if the name is longer, or partly its own as well
)

// overlaps pairs each listed skill with a more costly one that competes for the same requests.
func overlaps(skills []Skill) []Finding {
	var listed []Skill
	var heads, descriptions []rank.Document
	for _, s := range skills {
		if s.AlwaysOn > 0 {
			listed = append(listed, s)
			heads = append(heads, rank.Document{Title: s.Name, Summary: s.description})
			descriptions = append(descriptions, rank.Document{Summary: s.description})
		}
	}

	closest := make([]rank.Pair, len(listed))
	keep := func(pair rank.Pair) {
		if listed[pair.Earlier].Name != listed[pair.Later].Name && pair.Likeness > closest[pair.Later].Likeness {
			closest[pair.Later] = pair
		}
	}

	for _, pair := range rank.Build(descriptions).Alike(nearCopy) {
		if len(rank.Terms(listed[pair.Later].description)) > 2 { // a placeholder says nothing
			keep(pair)
		}
	}

	for _, pair := range rank.Build(heads).Alike(likeIfCalled) {
		named := pair.Named > 2 || (pair.Named == 2 && pair.Likeness >= likeIfNamed)
		if named && !siblings(listed[pair.Earlier].Name, listed[pair.Later].Name) {
			keep(pair)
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

// siblings reports whether two names start alike and then part, as search-flights
// and search-hotels do. Such skills mention each other, but divide the work.
func siblings(a, b string) bool {
	firstA, _, _ := strings.Cut(a, "-")
	firstB, _, _ := strings.Cut(b, "-")
	return firstA == firstB && !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}
