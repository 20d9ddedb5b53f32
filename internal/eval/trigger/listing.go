package trigger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/connect/setup"
	"github.com/shelf-skills/shelf/skill"
)

// listingNote says what the agent's listing is expected to leave out of the
// subject. It only explains a result: in a run, the agent does the cutting.
func listingNote(subject Subject, project Project, agentID string) string {
	known, _ := agent.Find(agentID)
	if subject.Shelved {
		return shelvedNote(known, project)
	}
	if known.Listing == nil {
		return ""
	}
	if known.Listing.NamesOnly {
		return known.Name + " lists only names by default, so the description may play no part."
	}

	found := []agent.Skill{listedAs(subject.Name, subject.Bundle.Skill)}
	for _, entry := range project.Skills {
		if !entry.Shelved && entry.Name != subject.Name {
			found = append(found, listedAs(entry.Name, entry.Head))
		}
	}
	slices.SortFunc(found, func(a, b agent.Skill) int { return cmp.Compare(strings.ToLower(a.Folder), strings.ToLower(b.Folder)) })

	listing := known.Listing.Build(found, agent.Session{Root: project.Root, Home: project.Home, Window: audit.DefaultWindow})
	switch {
	case !slices.ContainsFunc(listing.Lines, func(line agent.Line) bool { return line.Skill.Folder == subject.Name }):
		return fmt.Sprintf("%s does not offer %s to its model; shelf audit says more.", known.Name, subject.Name)
	case slices.Contains(listing.Dropped, subject.Name):
		return fmt.Sprintf("With a window of %dk tokens, %s has no room for the description of %s; shelf shelve --fit makes room.",
			audit.DefaultWindow/1000, known.Name, subject.Name)
	}
	return ""
}

// shelvedNote says what may keep the agent from finding a shelved skill.
func shelvedNote(known agent.Agent, project Project) string {
	namesOnly := known.Listing != nil && known.Listing.NamesOnly
	if namesOnly && setup.Pointer(project.Root, known.ID) == "" {
		return fmt.Sprintf("%s lists only names by default, so nothing tells it to search; run shelf setup %s.", known.Name, known.ID)
	}
	return "Runs have no hooks and no MCP server, so only shelf search finds a shelved skill."
}

func listedAs(folder string, head *skill.Skill) agent.Skill {
	return agent.Skill{
		Folder: folder, Name: head.Name, Description: head.Description,
		WhenToUse: head.WhenToUse, Lead: head.Lead, Hidden: head.Hidden,
	}
}
