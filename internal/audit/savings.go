package audit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/skill"
)

// price turns a saving in plain lines into what each agent would stop sending.
func (m *meter) price(finding *Finding) {
	if finding.Per != "request" || len(m.Report.Agents) == 0 {
		return
	}

	finding.SavesByAgent = map[string]int{}
	dearestAfter := 0
	for _, a := range m.Report.Agents {
		saved := m.saving(*finding, a)
		finding.SavesByAgent[a.ID] = max(saved, 0)
		dearestAfter = max(dearestAfter, a.AlwaysOn-saved)
	}
	finding.Saves = max(m.AlwaysOn-dearestAfter, 0)
}

// saving is negative where the advice would make the agent send more.
func (m *meter) saving(finding Finding, a Agent) int {
	if finding.Kind == "listing" || finding.Kind == "unused" {
		return a.SkillTokens - m.ofLines(m.linesAfterShelving(a, finding.Skills))
	}

	// A full listing gives the room to a description that it had dropped.
	if len(a.Dropped) > 0 && !a.NamesOnly {
		return 0
	}

	sent := 0
	for _, i := range m.byFolder[finding.Skills[len(finding.Skills)-1]] {
		sent = max(sent, m.sentBy(a.ID)[i])
	}

	switch {
	case finding.Kind == "overlap":
		return sent
	case a.NamesOnly:
		return 0
	}
	return min(finding.Saves, sent)
}

// linesAfterShelving builds the listing again, since other descriptions may
// take the room, and shelving adds the built-in skill.
func (m *meter) linesAfterShelving(a Agent, names []string) []agent.Line {
	shelved := map[string]bool{}
	for _, name := range names {
		shelved[name] = true
	}

	kept := slices.DeleteFunc(slices.Clone(a.found), func(s agent.Skill) bool {
		if !shelved[s.Folder] {
			return false
		}

		i := m.position(s)
		return i >= 0 && m.Skills[i].Scope == ScopeProject
	})

	if len(kept) == len(a.found) {
		return a.lines
	}

	known, _ := agent.Find(a.ID)
	session := agent.Session{Root: m.Root, Home: m.Home, Window: m.Options.Window}
	return known.Listing.Build(m.withBuiltin(kept, known), session).Lines
}

// withBuiltin adds the built-in skill where the agent would find it.
func (m *meter) withBuiltin(found []agent.Skill, known agent.Agent) []agent.Skill {
	head, err := skill.Parse(builtin.Document(), builtin.Name)
	if err != nil || slices.ContainsFunc(found, func(s agent.Skill) bool { return s.Folder == builtin.Name }) {
		return found
	}

	dir := filepath.Join(m.Root, known.Project[0])
	at := slices.IndexFunc(found, func(s agent.Skill) bool {
		return s.Root == dir && sortKey(s.Folder) > builtin.Name
	})
	if at < 0 {
		at = len(found)
	}

	added := foundSkill(head, builtin.Name, filepath.Join(dir, builtin.Name, skill.FileName), false)
	added.Root = dir
	return slices.Insert(found, at, added)
}

// Saving says in a sentence what a finding saves. It is empty if that is nothing.
func (r *Report) Saving(finding Finding) string {
	var parts []string
	for _, a := range r.Agents {
		saved := finding.SavesByAgent[a.ID]
		if saved > 0 && len(parts) == 0 {
			parts = append(parts, fmt.Sprintf("%d tokens a request in %s", saved, a.Name))
		} else if saved > 0 {
			parts = append(parts, fmt.Sprintf("%d in %s", saved, a.Name))
		}
	}

	switch {
	case len(parts) > 0:
		return "Saves about " + strings.Join(parts, ", ") + "."
	case finding.Saves > 0:
		return fmt.Sprintf("Saves about %d tokens a %s.", finding.Saves, finding.Per)
	}
	return ""
}
