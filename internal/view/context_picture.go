package view

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/audit"
)

// A gauge is an amount against its limit.
type gauge struct {
	Used, Limit int
	Short       bool // something was left out to make it fit
}

// Over reports whether the limit is too small.
func (g gauge) Over() bool { return g.Short || g.Used > g.Limit }

// Filled is the share of the bar to fill, in percent.
func (g gauge) Filled() float64 { return percent(g.Used, max(g.Used, g.Limit)) }

func percent(part, whole int) float64 { return float64(part*10_000/max(whole, 1)) / 100 }

// An agentPicture is what one agent starts a conversation with.
type agentPicture struct {
	audit.Agent
	Parts []part
	Room  gauge // its listing of skills, in characters
}

// A part is one stretch of an agent's bar. All agents' bars have one scale.
type part struct {
	Kind         string // skills, file or hook
	Name         string
	Tokens       int
	Start, Width float64 // in percent
}

func pictures(report *audit.Report) []agentPicture {
	var all []agentPicture
	for _, a := range report.Agents {
		room := gauge{Used: a.Listing, Limit: a.Budget, Short: len(a.Dropped) > 0 && !a.NamesOnly}
		all = append(all, agentPicture{Agent: a, Parts: partsOf(report, a), Room: room})
	}
	return all
}

func partsOf(report *audit.Report, a audit.Agent) []part {
	parts := []part{{Kind: "skills", Name: "Skills’ names and descriptions", Tokens: a.SkillTokens}}
	for _, file := range report.Instructions {
		if !slices.Contains(file.Agents, a.ID) {
			continue
		}

		kind := "file"
		if file.Hooked {
			kind = "hook"
		}
		parts = append(parts, part{Kind: kind, Name: file.Path, Tokens: file.Tokens})
	}

	before := 0
	for i := range parts {
		parts[i].Start = percent(before, report.AlwaysOn)
		parts[i].Width = percent(parts[i].Tokens, report.AlwaysOn)
		before += parts[i].Tokens
	}
	return parts
}
