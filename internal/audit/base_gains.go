package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/skill"
)

// A Gain is what a skill can do that it could not at the base.
type Gain struct {
	Name   string             `json:"name"`
	Gained []skill.Capability `json:"gained"`
}

// A measure is one skill on one side of a comparison. It is zero where the skill is absent.
type measure struct {
	cost         *index.Tokens
	capabilities []skill.Capability
}

func findGains(before, after map[string]measure) []Gain {
	gains := []Gain{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		gained := skill.Gained(before[name].capabilities, after[name].capabilities)
		if len(gained) > 0 {
			gains = append(gains, Gain{name, gained})
		}
	}
	return gains
}

// Markdown is the comparison for a pull request: the costs, then what skills gain.
func (c *Comparison) Markdown() string {
	var out strings.Builder
	out.WriteString(c.costTable())
	if len(c.Gains) > 0 {
		out.WriteString("\nWhat skills can newly do:\n\n")
	}

	for _, gain := range c.Gains {
		for _, line := range skill.Summarize(gain.Gained) {
			fmt.Fprintf(&out, "- %s gains %s\n", codeSpan(gain.Name), codeSpan(line))
		}
	}
	return out.String()
}
