package resolver

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

func spellLeftOut(leftOut []skill.LeftOut) string {
	spelled := make([]string, len(leftOut))
	for i, out := range leftOut {
		spelled[i] = out.Path + " (" + out.Reason + ")"
	}
	return text.Some(spelled, 10)
}

// worthNaming drops what nobody expects in a skill: the repository, and other skills.
func worthNaming(leftOut []skill.LeftOut) []skill.LeftOut {
	return slices.DeleteFunc(slices.Clone(leftOut), func(out skill.LeftOut) bool {
		return out.Reason == skill.ReasonOtherSkill || out.Path == ".git"
	})
}
