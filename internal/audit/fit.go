package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// ToFit names the skills to shelve, so that the rooms describe all that stay.
// The most used stay first; among equals the cheapest do, so that more fit.
// A skill stays with all that it requires. Movable are the hand-made skills that
// may go; other hand-made skills stay, and so do edited ones.
func (r *Report) ToFit(rooms []Room, locked []resolver.Status, movable []string) ([]string, error) {
	candidates := r.candidates(locked, movable)
	leaving := map[string]bool{}
	for _, c := range candidates {
		maps.Copy(leaving, setOf(c.skills))
	}

	for _, c := range candidates {
		if c.pinned {
			c.keep(leaving)
		}
	}

	var trials []trial
	for _, room := range rooms {
		t, err := newTrial(room, leaving)
		if err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}

	for _, c := range candidates {
		added := c.keep(leaving)
		overflows := slices.ContainsFunc(trials, func(t trial) bool { return !t.fits(leaving) })
		if overflows {
			maps.Copy(leaving, setOf(added))
		}
	}

	var names []string
	for _, c := range candidates {
		if leaving[c.name] {
			names = append(names, c.name)
		}
	}

	slices.Sort(names)
	return names, nil
}

// A candidate is a skill that is listed for its own sake, not only as a dependency.
type candidate struct {
	name         string
	skills       []string // itself, and all that it requires
	uses, tokens int      // of all of those
	pinned       bool     // one of those cannot be shelved
}

// keep takes the candidate's skills out of leaving, and returns those that were in it.
func (c candidate) keep(leaving map[string]bool) (added []string) {
	for _, name := range c.skills {
		if leaving[name] {
			added = append(added, name)
			delete(leaving, name)
		}
	}
	return added
}

// candidates are sorted with the first to keep first.
func (r *Report) candidates(locked []resolver.Status, movable []string) []candidate {
	roots := setOf(movable)
	pinned := map[string]bool{}
	requires := map[string][]string{}
	for _, s := range locked {
		pinned[s.Name] = s.Edited || (s.InPlace && !roots[s.Name])
		if s.Direct && !s.Shelved {
			roots[s.Name] = true
		}
		for _, dependant := range s.RequiredBy {
			requires[dependant] = append(requires[dependant], s.Name)
		}
	}

	measured := map[string]Skill{}
	for _, s := range r.Skills {
		if s.Scope == ScopeProject {
			measured[s.Name] = s
		}
	}

	var candidates []candidate
	for root := range roots {
		c := candidate{name: root, skills: withRequired(root, requires)}
		for _, name := range c.skills {
			c.uses += measured[name].Uses
			c.tokens += measured[name].Tokens.Index
			c.pinned = c.pinned || pinned[name]
		}
		candidates = append(candidates, c)
	}

	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.uses-a.uses, a.tokens-b.tokens, cmp.Compare(a.name, b.name))
	})
	return candidates
}

func withRequired(root string, requires map[string][]string) []string {
	names := []string{root}
	for i := 0; i < len(names); i++ {
		for _, name := range requires[names[i]] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// A trial tells whether a choice of skills fits a room.
type trial struct {
	room   Room
	owned  []bool          // for each skill of the room
	anyway map[string]bool // skills with no description even when all that can go has gone
}

// newTrial adds the built-in skill to the room, as shelving anything does. It fails if
// that would have no description, since the agent could then find no shelved skill.
func newTrial(room Room, leaving map[string]bool) (trial, error) {
	head, err := skill.Parse(builtin.Document(), builtin.Name)
	if err != nil {
		return trial{}, err
	}

	if !slices.ContainsFunc(room.found, func(s agent.Skill) bool { return s.Folder == builtin.Name }) {
		room = room.With(map[string]*skill.Skill{builtin.Name: head})
	}

	t := trial{room: room}
	for _, s := range room.found {
		t.owned = append(t.owned, room.owns(s))
	}

	t.anyway = setOf(t.dropped(leaving))
	if t.anyway[builtin.Name] {
		return trial{}, fault.New(fault.Budget, "nothing was shelved: skills that cannot be shelved from here fill the listing of %s, so it would not learn to search for the others", room.Agent()).
			WithHint("shelf audit shows them; shelve your own with: shelf shelve --global --fit\nor %s", cmp.Or(room.HowToRaise(), "remove some"))
	}
	return t, nil
}

func (t trial) dropped(leaving map[string]bool) []string {
	room := t.room
	room.found = nil
	for i, s := range t.room.found {
		if !t.owned[i] || !leaving[s.Folder] {
			room.found = append(room.found, s)
		}
	}
	return room.Dropped()
}

func (t trial) fits(leaving map[string]bool) bool {
	return !slices.ContainsFunc(t.dropped(leaving), func(name string) bool { return !t.anyway[name] })
}
