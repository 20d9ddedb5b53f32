package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// The Agent Skills advice is about 100 tokens a line, and under 5,000 a body.
const (
	advisedLine = 100
	longLine    = 150
	advisedBody = 5000
)

// findings lists dropped descriptions first, then savings on every request,
// then those on each use, largest first.
func findings(r *Report, sent *meter) []Finding {
	found := overlaps(r.Skills)
	found = append(found, unusedFindings(r)...)
	for _, s := range r.Skills {
		if s.AlwaysOn > longLine {
			found = append(found, Finding{Kind: "description", Skills: []string{s.Name}, Saves: s.AlwaysOn - advisedLine, Per: "request",
				Message: fmt.Sprintf("Shorten the description of %s from %d tokens to about %d", s.Name, s.AlwaysOn, advisedLine)})
		}
		if s.Tokens.Body > advisedBody {
			found = append(found, bodyFinding(s))
		}
	}

	drops := dropFindings(r)
	found = append(drops, found...)
	for i := range found {
		sent.price(&found[i])
	}

	slices.SortStableFunc(found[len(drops):], func(a, b Finding) int { return cmp.Or(strings.Compare(a.Per, b.Per), b.Saves-a.Saves) })
	return found
}

// dropFindings names, for each agent, the project's skills whose descriptions do not fit.
func dropFindings(r *Report) []Finding {
	found := []Finding{}
	for _, a := range r.Agents {
		if a.NamesOnly { // shelving would bring no description back
			continue
		}

		dropped := map[string]bool{}
		for _, name := range a.Dropped {
			dropped[name] = true
		}

		finding := Finding{Kind: "listing", Per: "request"}
		for _, s := range r.Skills {
			if dropped[s.Name] && s.Scope == ScopeProject {
				finding.Skills = append(finding.Skills, s.Name)
			}
		}

		if len(finding.Skills) > 0 {
			finding.Message = fmt.Sprintf("Shelve %s that %s has no room to describe, or others that you need less (shelf shelve --fit)", text.Count(len(finding.Skills), "skill"), a.Name)
			found = append(found, finding)
		}
	}

	return found
}

func bodyFinding(s Skill) Finding {
	finding := Finding{Kind: "body", Skills: []string{s.Name}, Per: "use", Sections: s.sections}
	var headings []string
	for _, section := range s.sections {
		headings, finding.Saves = append(headings, fmt.Sprintf("%q (line %d)", section.Heading, section.Line)), finding.Saves+section.Tokens
	}

	if len(headings) == 0 {
		headings, finding.Saves = []string{"its detail"}, s.Tokens.Body-advisedBody
	}

	finding.Message = fmt.Sprintf("The body of %s is %d tokens: move %s to references/", s.Name, s.Tokens.Body, text.Some(headings, 3))
	return finding
}

// sectionsToMove picks the largest sections, until the rest is within the advice.
func sectionsToMove(s *skill.Skill, tokens int) []Section {
	if tokens <= advisedBody {
		return nil
	}

	var sections []Section
	var starts []int
	var fence markdown.Fence
	offset, number := 0, s.BodyLine
	for line := range strings.Lines(s.Body) {
		inCode := fence.Scan(line)
		if !inCode && strings.HasPrefix(line, "## ") {
			sections, starts = append(sections, Section{Heading: strings.TrimSpace(line)[2:], Line: number}), append(starts, offset)
		}
		offset, number = offset+len(line), number+1
	}

	starts = append(starts, len(s.Body))
	for i := range sections {
		sections[i].Heading, sections[i].Tokens = text.Line(sections[i].Heading), index.Count(s.Body[starts[i]:starts[i+1]])
	}

	slices.SortStableFunc(sections, func(a, b Section) int { return b.Tokens - a.Tokens })
	taken := 0
	for ; taken < len(sections) && tokens > advisedBody; taken++ {
		tokens -= sections[taken].Tokens
	}
	return sections[:taken]
}
