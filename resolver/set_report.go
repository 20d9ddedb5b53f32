package resolver

import (
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// A SetChange is what happened to one set.
type SetChange struct {
	Name   string   `json:"name"`
	Action Action   `json:"action"` // Added, Updated or Removed
	From   string   `json:"from,omitempty"`
	To     string   `json:"to,omitempty"`
	Source string   `json:"source"`
	Rules  []string `json:"rules,omitempty"` // which of allow, trust and budget it changes
}

// A SetStatus is the state of one locked set.
type SetStatus struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Source  string   `json:"source"`
	Members []string `json:"members"`
	Without []string `json:"without,omitempty"` // the members that the project leaves out
	Rules   []string `json:"rules,omitempty"`   // which of allow, trust and budget it has
}

// setChanges compares the sets as they were locked with those that will be.
func (s *session) setChanges() []SetChange {
	var changes []SetChange
	names := slices.Sorted(slices.Values(slices.Concat(s.lockedSets.Names(), s.sets.Names())))
	for _, name := range slices.Compact(names) {
		old, had := s.lockedSets[name]
		set, has := s.sets[name]
		change := SetChange{Name: name, Source: set.Source.String(), Rules: changedRules(old, set)}
		switch {
		case !had:
			change.Action, change.To = Added, label(set.Entry)
		case !has:
			change.Action, change.From, change.Source = Removed, label(old.Entry), old.Source.String()
		case old.Version != set.Version || old.Hash != set.Hash || (set.Hash == "" && !old.Equal(set)):
			change.Action = Updated
			change.From, change.To = labels(old.Entry, set.Entry)
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// changedRules names the kinds of rule in which two sets differ.
func changedRules(old, set lock.Set) []string {
	var rules []string
	if !slices.Equal(old.Allow, set.Allow) || (old.Allow == nil) != (set.Allow == nil) {
		rules = append(rules, "allow")
	}
	if manifest.TrustLiteral(old.Trust) != manifest.TrustLiteral(set.Trust) {
		rules = append(rules, "trust")
	}
	if old.Budget != set.Budget {
		rules = append(rules, "budget")
	}
	return rules
}

// Sets tells the state of every locked set, sorted by name. It uses no network.
func (p *Project) Sets() ([]SetStatus, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil || lock.WrittenWithoutSets(file.Data) {
		return nil, err
	}

	m, _, err := p.readManifest()
	if err != nil {
		return nil, err
	}

	_, sets, err := lock.ParseWithSets(file.Data)
	if err != nil {
		return nil, err
	}

	var statuses []SetStatus
	for _, name := range sets.Names() {
		set := sets[name]
		status := SetStatus{Name: name, Version: label(set.Entry), Source: set.Source.String(), Members: []string{}, Rules: changedRules(lock.Set{}, set)}
		for member := range set.Members {
			status.Members = append(status.Members, member)
			if slices.Contains(m.Sets[name].Without, member) {
				status.Without = append(status.Without, member)
			}
		}

		slices.Sort(status.Members)
		slices.Sort(status.Without)
		statuses = append(statuses, status)
	}
	return statuses, nil
}
