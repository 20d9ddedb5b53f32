package resolver

import (
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Tokens is what the skill costs. It may read the skill, so call it only from
// within [Selection.Pick]. known is false for a skill that cannot be read, and
// for a plugin that is not fetched yet.
func (c Choice) Tokens() (tokens index.Tokens, known bool) {
	if c.cost == nil {
		return index.Tokens{}, false
	}
	if c.cost.snapshot == nil {
		return c.cost.claimed, c.cost.claimed != index.Tokens{}
	}

	bundle, err := c.cost.snapshot.Load(c.Dir)
	if err != nil {
		return index.Tokens{}, false
	}
	return index.Measure(bundle), true
}

// A choiceCost is what a registry claims, or else the tree in which to measure the skill.
type choiceCost struct {
	claimed  index.Tokens
	snapshot *source.Snapshot
}
