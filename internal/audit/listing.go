package audit

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Modelled lists the agents whose listing is known.
func Modelled() []string {
	return agent.IDsWhere(func(a agent.Agent) bool { return a.Listing != nil })
}

// listings builds the listing of each agent that is asked for or detected, and
// warns of one that is asked for but whose listing is not known.
func (r *run) listings() []Agent {
	wanted := r.Options.Agents
	if len(wanted) == 0 {
		wanted = agent.Defaults()
	}

	listings := []Agent{}
	for _, known := range agent.All() {
		asked := slices.Contains(wanted, known.ID)
		if known.Listing == nil {
			if asked {
				r.Warnings = append(r.Warnings, "the listing of "+known.Name+" is not known, so it is not measured")
			}
			continue
		}

		detected := !asked && r.Detect && r.isInUse(known)
		if asked || detected {
			listings = append(listings, r.listingOf(known))
		}
	}

	return listings
}

func (r *run) listingOf(known agent.Agent) Agent {
	session := agent.Session{Root: r.Root, Home: r.Home, Window: r.Options.Window}
	find := r.findSkills
	if r.folder != nil {
		find = r.folderSkills
	}

	found := find(known)
	result := known.Listing.Build(slices.Clone(found), session)

	return Agent{
		ID:         known.ID,
		Name:       known.Name,
		Skills:     result.Skills,
		Characters: result.Characters,
		Listing:    result.Used,
		Budget:     result.Budget,
		Dropped:    append([]string{}, result.Dropped...), // never null in JSON
		Shadowed:   append([]string{}, result.Shadowed...),
		Unseen:     r.unseen(result.Accepted),
		Note:       result.Note,
		OwnSkills:  known.Listing.OwnSkills,
		NamesOnly:  known.Listing.NamesOnly,
		found:      found,
		lines:      result.Lines,
	}
}

// isInUse reports whether the agent has a folder of its own, such as .gemini,
// in the project or the home folder. Folders that agents share do not count.
func (r *run) isInUse(known agent.Agent) bool {
	name := strings.TrimSuffix(known.ID, "-code")
	inProject := func(dir string) bool {
		return strings.Contains(dir, name) && fsx.Exists(filepath.Join(r.Root, dir, ".."))
	}
	inHome := func(dir string) bool {
		return strings.Contains(dir, name) && fsx.Exists(filepath.Dir(known.InHome(r.Home, dir)))
	}

	if slices.ContainsFunc(known.Project, inProject) {
		return true
	}
	return r.hasUser() && slices.ContainsFunc(known.User, inHome)
}

// unseen names the listed skills that are not among those an agent accepted.
func (r *run) unseen(accepted []agent.Skill) []string {
	folders := map[string]bool{}
	for _, s := range accepted {
		folders[s.Folder] = true
	}

	names := []string{}
	for _, s := range r.Skills {
		expected := !s.Shelved && s.Scope != scopePlugin
		if expected && !folders[s.Name] {
			names = append(names, s.Name)
		}
	}
	return names
}
