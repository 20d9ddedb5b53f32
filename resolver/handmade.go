package resolver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// authoredDir is where a project keeps the skills that it writes itself.
const authoredDir = "skills"

// A move takes a hand-made skill out of the agents' folders.
type move struct {
	name     string
	from, to string   // the same, if agents have only links to it
	spares   []string // links to it and exact copies, in agents' folders
}

// Movable names the hand-made skills that [Project.MoveAndShelve] can shelve.
// With Global set there are none, since no repository would keep them.
func (p *Project) Movable(ctx context.Context) ([]string, error) {
	s, err := p.begin(ctx, access{readOnly: true, offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	return slices.Sorted(maps.Keys(s.possibleMoves(ctx))), nil
}

// MoveAndShelve is [Project.Shelve], but first moves each hand-made skill among
// the names to skills/NAME, where git keeps it. If shelving fails, they are moved back.
func (p *Project) MoveAndShelve(ctx context.Context, names []string, opts ChangeOptions) (*Report, error) {
	s, err := p.begin(ctx, opts.access())
	if err != nil {
		return nil, err
	}
	defer s.close()

	possible := s.possibleMoves(ctx)
	var moves []move
	var shelving []string
	for _, name := range names {
		m, handMade := possible[name]
		if handMade {
			moves = append(moves, m)
		}
		if !handMade || !opts.DryRun { // a dry run has no moved folder to lock
			shelving = append(shelving, name)
		}
	}

	var done []move
	if !opts.DryRun {
		done, err = s.moveOut(moves)
		if err != nil {
			return nil, errors.Join(err, moveBack(done))
		}
	}

	report, err := s.setShelved(ctx, shelving, true, opts)
	if err != nil {
		return nil, errors.Join(err, moveBack(done))
	}

	for _, m := range done {
		if err := m.removeSpares(); err != nil {
			report.warn("%s is still listed: %v", m.name, err)
		}
	}

	s.reportMoves(report, moves)
	return report, nil
}

// possibleMoves has the skills that shelf does not manage, and those that it imported in place.
func (s *session) possibleMoves(ctx context.Context) map[string]move {
	moves := map[string]move{}
	if s.opts.Global {
		return moves
	}

	sources := map[string]string{} // the name that each folder is managed under
	for name, entry := range s.locked {
		sources[s.from.Linked(entry.Source)] = name
	}

	for name, paths := range adopt.Scan(s.layout) {
		entry, isRoot := s.manifest.Skills[name]
		_, isLocked := s.locked[name]
		managed := (isRoot || isLocked) && s.inPlace(entry.Source) == ""
		if managed || manifest.CheckName(name) != nil {
			continue
		}

		m, ok := s.planMove(name, paths)
		if !ok || cmp.Or(sources[m.from], name) != name {
			continue
		}

		if _, err := s.from.Release(ctx, folderSource(s, m.from), origin.Track{}, ""); err == nil {
			moves[name] = m
			sources[m.from] = name
		}
	}
	return moves
}

// planMove reports false where moving the skill at paths could lose or break something.
func (s *session) planMove(name string, paths []string) (move, bool) {
	from, err := fsx.ResolveWithin(s.root, paths[0])
	if err != nil || from == s.root {
		return move{}, false
	}

	m := move{name: name, from: from, to: from}
	for _, path := range paths {
		if path == from {
			continue
		}
		if fsx.RealPath(path) != from && !adopt.Same(from, path) {
			return move{}, false
		}
		m.spares = append(m.spares, path)
	}

	if !slices.Contains(paths, from) {
		return m, true
	}

	parent, err := fsx.ResolveWithin(s.root, filepath.Join(s.root, authoredDir))
	if err != nil {
		return move{}, false
	}

	m.to = filepath.Join(parent, name)
	_, err = os.Lstat(m.to)
	free := errors.Is(err, fs.ErrNotExist)

	// Links and submodules would not work from another place.
	_, plain, err := adopt.Read(from)
	return m, free && plain && err == nil
}

// moveOut moves the folders, and names them in the manifest. It returns the moves that it made.
func (s *session) moveOut(moves []move) ([]move, error) {
	for i, m := range moves {
		if err := renameFolder(m.from, m.to); err != nil {
			return moves[:i], err
		}

		entry := s.manifest.Skills[m.name]
		entry.Source = folderSource(s, m.to)
		s.manifest.Skills[m.name] = entry
	}
	return moves, nil
}

func moveBack(moves []move) error {
	var failures []error
	for _, m := range moves {
		failures = append(failures, renameFolder(m.to, m.from))
	}
	return errors.Join(failures...)
}

func renameFolder(from, to string) error {
	if from == to {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

func (m move) removeSpares() error {
	var failures []error
	for _, path := range m.spares {
		failures = append(failures, os.RemoveAll(path))
	}
	return errors.Join(failures...)
}

// reportMoves shows each moved skill as shelved. It is new to the lock, but not to the project.
func (s *session) reportMoves(report *Report, moves []move) {
	for _, m := range moves {
		if _, had := s.locked[m.name]; !had && report.DryRun {
			report.Skills++
		}

		change := Change{Name: m.name, Action: Shelved, Shelved: true, Source: folderSource(s, m.to).String()}
		if m.from != m.to {
			change.MovedTo = s.layout.Rel(m.to)
		}

		report.Changes = slices.DeleteFunc(report.Changes, func(c Change) bool { return c.Name == m.name })
		report.Changes = append(report.Changes, change)
	}

	slices.SortFunc(report.Changes, func(a, b Change) int { return cmp.Compare(a.Name, b.Name) })
}
