package audit

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/resolver"
)

// Unused is the project's skills that cost tokens on every request, and that
// no conversation used though one listed them. It is empty when there were no
// conversations, or some could not be read.
func (r *Report) Unused() (unused []Skill) {
	if !r.HasUsage() || len(r.Usage.Unread) > 0 {
		return nil
	}

	for _, s := range r.Skills {
		if s.Scope == ScopeProject && s.AlwaysOn > 0 && s.ListedIn > 0 && s.Uses == 0 && s.Name != builtin.Name {
			unused = append(unused, s)
		}
	}
	return unused
}

// ToShelve sorts the unused skills into those to shelve, and hand-made ones,
// which cannot be. A skill whose dependency was used is in neither: shelving
// it would take the dependency along.
func (r *Report) ToShelve(locked []resolver.Status) (names, handMade []string) {
	status, needed := map[string]resolver.Status{}, map[string]bool{}
	for _, s := range locked {
		status[s.Name] = s
	}

	var keep func(name string)
	keep = func(name string) {
		if !needed[name] && !status[name].Direct {
			needed[name] = true
			for _, dependant := range status[name].RequiredBy {
				keep(dependant)
			}
		}
		needed[name] = true
	}

	for _, s := range r.Skills {
		if s.Scope == ScopeProject && s.Uses > 0 {
			keep(s.Name)
		}
	}

	for _, s := range r.Unused() {
		if found, managed := status[s.Name]; !managed {
			handMade = append(handMade, s.Name)
		} else if found.Direct && !needed[s.Name] {
			names = append(names, s.Name)
		}
	}

	slices.Sort(names)
	slices.Sort(handMade)
	return names, handMade
}
