package resolver

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/skill"
)

// A Report says what an operation did, or in a dry run would do.
type Report struct {
	Changes  []Change `json:"changes"` // sorted by name
	Skills   int      `json:"skills"`  // how many the project has afterwards
	Edited   []string `json:"edited"`  // skills that keep local edits
	Warnings []string `json:"warnings"`
	DryRun   bool     `json:"dry_run"`
	// IndexTokens is what all listed skills cost afterwards. It is counted only under a budget or in a dry run.
	IndexTokens *int `json:"index_tokens,omitempty"`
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
	Gains      []string `json:"gains,omitempty"`       // scripts, hooks and tool permissions that it did not have
	Merged     bool     `json:"merged,omitempty"`      // local edits were carried over
	Conflicts  []string `json:"conflicts,omitempty"`   // files left to resolve by hand
	Backup     string   `json:"backup,omitempty"`      // where the edited folder was saved

	LeftOut []skill.LeftOut `json:"left_out,omitempty"` // what the source's folder holds besides the skill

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

func (s *session) report(c *change, outcomes map[string]install.Outcome) *Report {
	r := &Report{Changes: []Change{}, Skills: len(c.Lock), Edited: []string{}, Warnings: []string{}, DryRun: c.DryRun}
	r.Warnings, r.IndexTokens = append(r.Warnings, c.notes...), c.indexTokens
	shelved, dependants := graph.Shelved(s.manifest.Skills, c.Lock), dependantsIn(c.Lock)
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		outcome := outcomes[name]
		if outcome.Edited {
			r.Edited = append(r.Edited, name)
		}
		if outcome.LeftBehind != "" {
			r.warn("%s is no longer needed, but has local edits, so it stays as a hand-made skill", outcome.LeftBehind)
		}

		r.Warnings = append(r.Warnings, c.notesOn(name)...)
		change := s.describe(c, name, shelved[name], outcome)
		if change.Action == "" {
			continue
		}
		if _, isRoot := s.manifest.Skills[name]; !isRoot {
			change.RequiredBy = dependants[name]
		}
		if change.Action == Added || change.Action == Updated {
			change.Gains = r.noteArrival(c, name)
		}
		if fresh := c.Fresh[name]; fresh != nil {
			change.LeftOut = worthNaming(fresh.LeftOut)
		}

		r.Changes = append(r.Changes, change)
	}

	s.warnYanked(c, r)
	for _, held := range c.HeldBack {
		r.warn("%s %s is available, but does not fit:\n%s", held.Name, held.Newest, held.Why)
	}
	return r
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (s *session) describe(c *change, name string, shelved bool, outcome install.Outcome) Change {
	old, had := s.locked[name]
	entry, has := c.Lock[name]
	change := Change{
		Name: name, To: label(entry), Source: entry.Source.String(), Shelved: shelved,
		Merged: outcome.Merged, Conflicts: outcome.Conflicts, Backup: outcome.Backup, Tokens: c.tokens[name],
	}

	switch {
	case has && !had:
		change.Action = Added
	case !has && (had || len(outcome.Drift) > 0):
		change.Action, change.From, change.Source = Removed, label(old), old.Source.String()
	case entry.Hash != old.Hash || entry.Version != old.Version || (entry.Hash == "" && entry.Source != old.Source):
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

// noteArrival warns of what is amiss in a new version, and returns what it gains.
func (r *Report) noteArrival(c *change, name string) []string {
	fresh := c.Fresh[name]
	if fresh == nil {
		return nil
	}
	if left := worthNaming(fresh.LeftOut); len(left) > 0 {
		r.warn("%s: left out %s", name, spellLeftOut(left))
	}

	came := &arrival{problems: fresh.Problems}
	if stored, ok := c.fetched.Load(name); ok {
		came, _ = stored.(*arrival)
	}

	for _, warning := range warnings(came.problems) {
		r.warn("%s: %s", name, warning)
	}
	return came.gains
}

// warnings hides secrets, since a problem may quote the line that it is about.
func warnings(problems []skill.Problem) []string {
	spelled := make([]string, len(problems))
	for i, problem := range problems {
		spelled[i] = secret.Redact(problem.String())
	}
	return spelled
}

func gains(before, after skill.Powers) []string {
	var gained []string
	list := func(what string, old, now []string) {
		now = slices.DeleteFunc(slices.Clone(now), func(item string) bool { return slices.Contains(old, item) })
		if len(now) > 0 {
			gained = append(gained, what+": "+text.Some(now, 5))
		}
	}

	list("scripts", before.Scripts, after.Scripts)
	list("commands that run on load", before.LoadCommands, after.LoadCommands)
	list("tool permissions", before.Tools, after.Tools)
	if after.Hooks && !before.Hooks {
		gained = append(gained, "hooks")
	}
	if after.Plugin && !before.Plugin {
		gained = append(gained, "a plugin, which can bring hooks and MCP servers")
	}
	return gained
}
