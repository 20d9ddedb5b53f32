package resolver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// A Report says what an operation did, or in a dry run would do.
type Report struct {
	Changes  []Change `json:"changes"` // sorted by name
	Skills   int      `json:"skills"`  // how many the project has afterwards
	Edited   []string `json:"edited"`  // skills that keep local edits
	Warnings []string `json:"warnings"`
	DryRun   bool     `json:"dry_run"`
	// Sets are the sets that change, sorted by name. Their members are among Changes.
	Sets []SetChange `json:"sets,omitempty"`
	// Tags are the git tags that were taken for ranges of versions.
	Tags []Tag `json:"tags,omitempty"`
	// Resolved says how a lock that git left conflicted was resolved.
	Resolved []LockChoice `json:"resolved,omitempty"`
	// Unchecked are the skills that an update kept because their whole source was not found.
	Unchecked []string `json:"unchecked,omitempty"`
	// IndexTokens is what all listed skills cost afterwards. It is counted only under a budget or in a dry run.
	IndexTokens *int `json:"index_tokens,omitempty"`
	// Listing is how a dry run of an add, an update or an unshelve would change what
	// agents list: by folder, each skill that arrives or changes, and nil for one that leaves.
	Listing map[string]*skill.Skill `json:"-"`
}

// A Change is what happened to one skill.
type Change struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	// From and To are versions, or short commits or hashes where those tell no difference.
	From       string   `json:"from,omitempty"`
	To         string   `json:"to,omitempty"`
	Source     string   `json:"source,omitempty"`
	Shelved    bool     `json:"shelved"`
	RequiredBy []string `json:"required_by,omitempty"` // set if the manifest does not name it
	Gains      []string `json:"gains,omitempty"`       // Gained, as lines to print
	Merged     bool     `json:"merged,omitempty"`      // local edits were carried over
	Conflicts  []string `json:"conflicts,omitempty"`   // files left to resolve by hand
	Backup     string   `json:"backup,omitempty"`      // where the edited folder was saved
	MovedTo    string   `json:"moved_to,omitempty"`    // where a hand-made skill was moved, to be shelved

	Gained  []skill.Capability `json:"gained,omitempty"`   // what it can do that it could not before
	LeftOut []skill.LeftOut    `json:"left_out,omitempty"` // what the source's folder holds besides the skill

	Tokens index.Tokens `json:"tokens,omitzero"` // counted when [Report.IndexTokens] is
}

// An Action is a kind of [Change].
type Action string

// The actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Removed   Action = "removed"
	Installed Action = "installed" // its folder or links were brought to what the lock says
	Shelved   Action = "shelved"
	Unshelved Action = "unshelved"
)

// newReport describes a verified change. Its warnings start with notes.
func newReport(s *session, c *change, outcomes map[string]install.Outcome, checked verified, notes []string) *Report {
	r := &Report{
		Changes:     []Change{},
		Skills:      len(c.Lock),
		Edited:      []string{},
		Warnings:    append([]string{}, notes...),
		DryRun:      c.DryRun,
		Sets:        s.setChanges(),
		IndexTokens: checked.cost.index,
	}

	shelved := graph.Shelved(s.manifest.Skills, c.Lock)
	dependants := dependantsIn(c.Lock)
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		outcome, findings := outcomes[name], checked.findings[name]
		if outcome.Edited {
			r.Edited = append(r.Edited, name)
		}
		if outcome.LeftBehind != "" {
			r.warn("%s is no longer needed, but has local edits, so it stays as a hand-made skill", outcome.LeftBehind)
		}
		r.Warnings = append(r.Warnings, findings.Notes...)

		change := describeChange(s, c.Lock, name, shelved[name], outcome)
		if change.Action == "" {
			continue
		}

		change.Tokens = checked.cost.bySkill[name]
		if _, isRoot := s.manifest.Skills[name]; !isRoot {
			change.RequiredBy = dependants[name]
		}
		if change.Action == Added || change.Action == Updated {
			r.noteArrival(c, name, findings.Arrival)
			change.Gained = checked.gained[name]
			change.Gains = skill.Summarize(change.Gained)
		}
		if fresh := c.Fresh[name]; fresh != nil {
			change.LeftOut = worthNaming(fresh.LeftOut)
		}

		r.Changes = append(r.Changes, change)
	}

	next := withSets(c.Lock, s.sets)
	for _, name := range next.Names() {
		if yanked, ok := s.from.Yank(next[name].Source, next[name].Version); ok && !yanked.Recalled {
			r.warn("%s\nit stays because it is locked or pinned; see what could replace it with: shelf outdated", source.SayYanked(name, yanked))
		}
	}

	r.warnDeprecated(s, c.Lock)
	r.Warnings = append(r.Warnings, s.secondVersions(c.Lock)...)
	for _, held := range c.HeldBack {
		r.warn("%s %s is available, but does not fit:\n%s", held.Name, held.Newest, held.Why)
	}
	return r
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// describeChange leaves Action empty if nothing happens to the skill.
func describeChange(s *session, next lock.Lock, name string, shelved bool, outcome install.Outcome) Change {
	old, had := s.locked[name]
	entry, has := next[name]
	change := Change{
		Name: name, To: label(entry), Source: entry.Source.String(), Shelved: shelved,
		Merged: outcome.Merged, Conflicts: outcome.Conflicts, Backup: outcome.Backup,
	}

	switch {
	case has && !had:
		change.Action = Added
	case !has && (had || len(outcome.Drift) > 0):
		change.Action, change.From, change.Source = Removed, label(old), old.Source.String()
	case entry.Version != old.Version || !sameContent(old, entry):
		change.Action = Updated
		change.From, change.To = labels(old, entry)
	case shelved && !s.shelved[name]:
		change.Action = Shelved
	case !shelved && s.shelved[name] && has:
		change.Action = Unshelved
	case len(outcome.Drift) > 0:
		change.Action = Installed
	}

	return change
}

func label(entry lock.Entry) string {
	if entry.Version != "" {
		return entry.Version
	}
	return shortID(entry)
}

func shortID(entry lock.Entry) string {
	const length = 7

	if entry.Commit != "" {
		return entry.Commit[:length]
	}

	hash := strings.TrimPrefix(entry.Hash, "sha256:")
	return hash[:min(len(hash), length)]
}

// labels tells two different contents apart, even at one version.
func labels(old, entry lock.Entry) (from, to string) {
	from, to = label(old), label(entry)
	if from == to && old.Hash != entry.Hash {
		from, to = from+" "+shortID(old), to+" "+shortID(entry)
	}
	return from, to
}

func dependantsIn(locked lock.Lock) map[string][]string {
	dependants := map[string][]string{}
	for _, name := range locked.Names() {
		for _, requirement := range locked[name].Requires {
			if known := dependants[requirement.Folder]; len(known) == 0 || known[len(known)-1] != name {
				dependants[requirement.Folder] = append(known, name)
			}
		}
	}
	return dependants
}

// noteArrival warns of what is amiss in a new version.
func (r *Report) noteArrival(c *change, name string, arrival *download.Arrival) {
	fresh := c.Fresh[name]
	if fresh == nil {
		return
	}
	if left := worthNaming(fresh.LeftOut); len(left) > 0 {
		r.warn("%s: left out %s", name, download.SpellLeftOut(left))
	}

	if arrival == nil { // it was not downloaded
		arrival = &download.Arrival{Problems: fresh.Problems}
	}

	for _, warning := range download.SpellProblems(arrival.Problems) {
		r.warn("%s: %s", name, warning)
	}
}

// worthNaming drops what nobody expects in a skill: the repository, and other skills.
func worthNaming(leftOut []skill.LeftOut) []skill.LeftOut {
	return slices.DeleteFunc(slices.Clone(leftOut), func(out skill.LeftOut) bool {
		return out.Reason == skill.ReasonOtherSkill || out.Path == ".git"
	})
}

var spellRequirements, warnings, hiddenText = download.SpellRequirements, download.SpellProblems, download.HiddenText
