package cases

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/skill"
)

// Related picks the prompts that are nearest to what a skill is for. One that
// shares no word with it is never picked, so other work stays private.
func Related(bundle *skill.Bundle, prompts []string) []string {
	const limit = 20

	prompts = slices.Compact(slices.Sorted(slices.Values(prompts)))
	documents := make([]rank.Document, len(prompts))
	for i, prompt := range prompts {
		documents[i].Summary = prompt
	}

	matches := rank.Build(documents).Search(bundle.Name + " " + bundle.Description)

	var related []string
	for _, match := range matches[:min(len(matches), limit)] {
		related = append(related, prompts[match.Doc])
	}
	return related
}
