package audit

import (
	"slices"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// A meter counts what agents send. It knows skills by their positions, so it
// does not outlast a sort.
type meter struct {
	*run
	costs    *costs
	scale    float64          // the audit's tokens for each local one
	byFolder map[string][]int // the positions of listed skills
	sent     map[string][]int // by agent, the tokens for each skill
}

func (r *run) newMeter(costs *costs) *meter {
	m := &meter{run: r, costs: costs, scale: 1, byFolder: map[string][]int{}, sent: map[string][]int{}}
	for i, s := range r.Skills {
		if !s.Shelved {
			m.byFolder[s.Name] = append(m.byFolder[s.Name], i)
		}
	}

	// An agent's lines hold the user's paths, so a remote counter never sees
	// them. They are scaled by what it said of the index.
	if r.Counter != nil && r.IndexTokens > 0 {
		listed := slices.DeleteFunc(slices.Clone(r.entries), func(e index.Entry) bool { return e.Shelved || e.Head.Hidden })
		local := costs.ofText(index.Listing(listed, index.ListingOptions{}))
		m.scale = float64(r.IndexTokens) / float64(max(local, 1))
	}
	return m
}

func (m *meter) ofLine(line agent.Line) int {
	return int(float64(m.costs.ofText(line.Text)) * m.scale)
}

func (m *meter) ofLines(lines []agent.Line) (tokens int) {
	for _, line := range lines {
		tokens += m.ofLine(line)
	}
	return tokens
}

// position finds a skill that an agent found among the report's, or gives -1.
// Of several with one name, it takes the one from the nearest folder that holds it.
func (m *meter) position(found agent.Skill) int {
	named := m.byFolder[found.Folder]
	if len(named) == 1 {
		return named[0]
	}

	best, bestDepth := -1, -1
	for _, i := range named {
		s, depth := m.Skills[i], -1
		if fsx.Within(s.root, found.Path) {
			depth = len(s.root)
		} else if s.Scope == scopeUser { // a variable can move the user's folders anywhere
			depth = 0
		}

		if depth > bestDepth {
			best, bestDepth = i, depth
		}
	}
	return best
}

// bySkill gives the tokens that an agent sends for each of the report's skills.
func (m *meter) bySkill(lines []agent.Line) []int {
	tokens := make([]int, len(m.Skills))
	for _, line := range lines {
		if i := m.position(line.Skill); i >= 0 {
			tokens[i] += m.ofLine(line)
		}
	}
	return tokens
}

// sentBy is bySkill for any agent, audited or not. It is all zeros if the
// agent's listing is not known.
func (m *meter) sentBy(id string) []int {
	if m.sent[id] == nil {
		m.sent[id] = m.bySkill(m.linesOf(id))
	}
	return m.sent[id]
}

func (m *meter) linesOf(id string) []agent.Line {
	for _, a := range m.Report.Agents {
		if a.ID == id {
			return a.lines
		}
	}

	if known, _ := agent.Find(id); known.Listing != nil {
		return m.listingOf(known).lines
	}
	return nil
}

// total sets each agent's totals, and the report's to those of the dearest.
func (m *meter) total() {
	for i := range m.Report.Agents {
		a := &m.Report.Agents[i]
		a.SkillTokens = m.ofLines(a.lines)
		a.AlwaysOn = a.SkillTokens
		for _, file := range m.Instructions {
			if slices.Contains(file.Agents, a.ID) {
				a.AlwaysOn += file.Tokens
			}
		}

		if i == 0 || a.AlwaysOn > m.AlwaysOn {
			m.AlwaysOn, m.AlwaysOnAgent = a.AlwaysOn, a.ID
		}
	}

	for i := range m.Skills {
		s := &m.Skills[i]
		if m.AlwaysOnAgent != "" {
			s.Sent = m.sentBy(m.AlwaysOnAgent)[i]
		} else { // no listing is known, so the plain lines are the best guess
			s.Sent = s.AlwaysOn
			m.AlwaysOn += s.Sent
		}
	}
}
