package resolver

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/skill"
)

// A Status is the state of one locked skill.
type Status struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Source     string   `json:"source"`
	Commit     string   `json:"commit,omitempty"`
	ShortID    string   `json:"short_id,omitempty"` // its commit or content hash, as a [Change] shows it for want of a version
	Path       string   `json:"path"`               // its folder, from the project's root
	Shelved    bool     `json:"shelved"`
	Edited     bool     `json:"edited"`
	Conflicts  []string `json:"conflicts,omitempty"` // edited files that still hold a merge's markers
	Installed  bool     `json:"installed"`           // its folder and links are there, at the locked version
	Linked     bool     `json:"linked"`              // its source is in the project
	InPlace    bool     `json:"in_place,omitempty"`  // its source is in an agent's folder, as import leaves a hand-made skill
	Direct     bool     `json:"direct"`              // the manifest names it
	RequiredBy []string `json:"required_by,omitempty"`
	Sets       []string `json:"sets,omitempty"`     // those that have it; if it is Direct too, it replaces their member
	Recalled   bool     `json:"recalled,omitempty"` // an earlier command heard that the locked version was recalled
}

// List tells the state of every locked skill, sorted by name. It uses no network.
func (p *Project) List(ctx context.Context) ([]Status, error) {
	s, err := p.begin(ctx, access{offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	outcomes, err := s.look(ctx, &change{Result: &graph.Result{Lock: s.locked}})
	if err != nil {
		return nil, err
	}

	dependants := dependantsIn(s.locked)
	recalled := readRecalls(s.dirs).among(s.from, s.locked)
	statuses := make([]Status, 0, len(s.locked))
	for _, name := range s.locked.Names() {
		entry, home := s.locked[name], s.layout.Home(name, s.shelved[name])
		root, isRoot := s.manifest.Skills[name]
		status := Status{
			Name: name, Version: entry.Version, Source: entry.Source.String(), Commit: entry.Commit, Path: s.layout.Rel(home),
			Shelved: s.shelved[name], Edited: outcomes[name].Edited, Installed: len(outcomes[name].Drift) == 0,
			ShortID: shortID(entry), Linked: entry.Hash == "", Direct: isRoot && !root.FromSet, RequiredBy: dependants[name],
			Sets: s.setsBringing(name),
		}

		status.Recalled = recalled[name].Recalled

		dir := s.from.Linked(entry.Source)
		status.InPlace = dir != "" && s.inPlace(entry.Source) != ""
		if status.Linked && dir != "" {
			status.Installed = status.Installed && fsx.Exists(dir)
			if head, err := skill.ReadHead(filepath.Join(dir, skill.FileName)); err == nil {
				status.Version = head.Version
			}
		}

		for _, file := range outcomes[name].EditedFiles {
			if hasConflictMarkers(home, file) {
				status.Conflicts = append(status.Conflicts, file)
			}
		}

		statuses = append(statuses, status)
	}

	return statuses, nil
}

// hasConflictMarkers is false for a file that cannot be read, or that leads out of the skill's folder.
func hasConflictMarkers(home, file string) bool {
	path, err := fsx.ResolveWithin(home, filepath.Join(home, file))
	if err != nil {
		return false
	}

	data, err := fsx.ReadFileIn(home, path, skill.MaxDocumentSize)
	return err == nil && linediff.Unresolved(data) > 0
}

// Missing names the locked skills that have no folder. It is quick, looks inside
// none, and does not wait for another shelf at work.
func (p *Project) Missing() ([]string, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil || len(file.Data) == 0 {
		return nil, err
	}

	layout, err := install.NewLayout(p.root, p.opts.Global, nil, p.dirs)
	if err != nil {
		return nil, err
	}

	locked := lock.Names(file.Data)
	present := make(map[string]bool, len(locked))
	for _, dir := range []string{layout.Listed, layout.Shelved} {
		for _, name := range namesIn(dir) {
			present[name] = true
		}
	}
	return slices.DeleteFunc(locked, func(name string) bool { return present[name] }), nil
}

// namesIn spares the sorting of os.ReadDir. A folder that is not there holds nothing.
func namesIn(dir string) []string {
	folder, err := os.Open(dir + string(filepath.Separator)) // which refuses a pipe
	if err != nil {
		return nil
	}
	defer folder.Close()

	names, _ := folder.Readdirnames(-1)
	return names
}

// look compares the skill folders with a lock, and stages nothing.
func (s *session) look(ctx context.Context, c *change) (map[string]install.Outcome, error) {
	plan, err := stage(ctx, s, c, install.Look, nil)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	return plan.lockedOutcomes(), nil
}
