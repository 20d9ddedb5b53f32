package resolver

import (
	"context"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/skill"
)

// previewListing makes [Report.Listing]. A skill that cannot be read is left out,
// since the budget's count has reported it.
func previewListing(ctx context.Context, s *session, c *change, changes []Change) map[string]*skill.Skill {
	listing := map[string]*skill.Skill{}
	for _, changed := range changes {
		if changed.Shelved || changed.Action == Removed {
			listing[changed.Name] = nil
		} else if bundle, err := currentContent(ctx, s, changed.Name, c.Lock[changed.Name]); err == nil {
			listing[changed.Name] = bundle.Skill
		}
	}

	had, has := wantsBuiltin(s.manifest, s.shelved), wantsBuiltin(s.manifest, graph.Shelved(s.manifest.Skills, c.Lock))
	if had && !has {
		listing[builtin.Name] = nil
	} else if has && !had {
		listing[builtin.Name], _ = skill.Parse(builtin.Document(), builtin.Name) // shelf wrote it
	}
	return listing
}
