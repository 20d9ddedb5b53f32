package audit

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// DefaultWindow is the context window, in tokens, that is assumed where none is given.
const DefaultWindow = 200_000

// A Room is the listing of an agent that describes only as many skills as its budget holds.
type Room struct {
	known   agent.Agent
	session agent.Session
	found   []agent.Skill
	folder  string // the skills beneath it are those that can be shelved; "" stands for all but plugins'
}

// Rooms reads the listings that shelving can mend: only those of opts.Agents, since
// no other agent is told to search for shelved skills. It counts no tokens and reads
// only frontmatter, so it is quick enough for every add. With global set, it
// looks at the user's own skills, as they are outside any project.
func Rooms(opts Options, global bool) []Room {
	folder := opts.Root
	if global {
		opts.Root, folder = filepath.Join(opts.Home, ".agents", ".shelf"), "" // no agent has a folder in it
	}
	if len(opts.Agents) == 0 {
		opts.Agents = agent.Defaults()
	}

	r := &run{Options: opts, Report: &Report{}, heads: map[string]*skill.Skill{}, realDirs: map[string]string{}}
	r.scanPlugins()

	session := agent.Session{Root: opts.Root, Home: opts.Home, Window: cmp.Or(opts.Window, DefaultWindow)}
	var rooms []Room
	for _, known := range agent.All() {
		if known.Listing == nil || known.Listing.NamesOnly {
			continue
		}

		served := slices.Contains(opts.Agents, known.ID)
		if served && known.Listing.Build(nil, session).Budget > 0 {
			rooms = append(rooms, Room{known: known, session: session, found: r.findSkills(known), folder: folder})
		}
	}
	return rooms
}

// Agent is the agent's name.
func (r Room) Agent() string { return r.known.Name }

// Dropped names the skills that are listed without a description.
func (r Room) Dropped() []string { return r.build().Dropped }

// DroppedSince names those of [Room.Dropped] that were not so in the earlier rooms.
func (r Room) DroppedSince(earlier []Room) []string {
	dropped := r.Dropped()
	for _, before := range earlier {
		if before.known.ID == r.known.ID && len(dropped) > 0 {
			known := setOf(before.Dropped())
			dropped = slices.DeleteFunc(dropped, func(name string) bool { return known[name] })
		}
	}
	return dropped
}

// With returns the room as it would be with these skills installed, by folder. A nil one leaves.
func (r Room) With(skills map[string]*skill.Skill) Room {
	if len(skills) == 0 {
		return r
	}

	var own, others []agent.Skill
	for _, s := range r.found {
		if _, changes := skills[s.Folder]; !r.owns(s) {
			others = append(others, s)
		} else if !changes {
			own = append(own, s)
		}
	}

	for folder, head := range skills {
		if head != nil {
			own = append(own, foundSkill(head, folder, filepath.Join(r.folder, agent.Listed, folder, skill.FileName), false))
		}
	}
	slices.SortFunc(own, func(a, b agent.Skill) int { return cmp.Compare(sortKey(a.Folder), sortKey(b.Folder)) })

	// They take the place of the project's skills, or else come before those of plugins.
	at := slices.IndexFunc(r.found, func(s agent.Skill) bool { return r.owns(s) || s.Path == "" })
	if at < 0 {
		at = len(others)
	}

	r.found = slices.Insert(others, at, own...)
	return r
}

// HowToRaise tells how to make the agent's budget hold every description, or gives "".
func (r Room) HowToRaise() string {
	const variable, usualFraction, ampleWindow = "SLASH_COMMAND_TOOL_CHAR_BUDGET", 0.01, 1 << 30

	if r.known.ID != agent.ClaudeCode {
		return ""
	}
	if os.Getenv(variable) != "" { // it wins over the setting
		return "raise " + variable
	}

	budget := r.build().Budget
	r.session.Window = ampleWindow
	needed := r.build().Used

	fraction := cmp.Or(agent.ClaudeConfig(r.session.Root, r.session.Home).Settings().BudgetFraction, usualFraction)
	percent := math.Ceil(100 * fraction * float64(needed) / float64(budget))

	file := ".claude/settings.json"
	if r.folder == "" {
		file = r.known.InHome(r.session.Home, file)
	}
	return fmt.Sprintf(`set "skillListingBudgetFraction": %g in %s`, percent/100, file)
}

func (r Room) build() agent.ListingResult {
	return r.known.Listing.Build(slices.Clone(r.found), r.session)
}

// owns reports whether a skill is the project's, and not the user's or a plugin's.
func (r Room) owns(s agent.Skill) bool {
	return s.Path != "" && (r.folder == "" || fsx.Within(r.folder, s.Path))
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
