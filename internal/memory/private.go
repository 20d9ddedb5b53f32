package memory

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

// A View says which private memories a [Store] shows.
type View int

// Each view shows more than the one before.
const (
	ForAgent    View = iota // those of the type User, and this project's
	ForPerson               // also those that are unassigned
	AllProjects             // also those of other projects
)

// With returns the same store in another view.
func (s *Store) With(view View) *Store { return &Store{s.root, s.dirs, view} }

// withheld reports whether this project's agents must not be given the memory.
func (m Memory) withheld() bool { return m.Unassigned || m.OtherProject != "" }

func (s *Store) locatePrivate(c *Catalog) {
	var shared Catalog
	s.locateIn(&shared, s.folder(Private), Memory{Scope: Private})
	c.Warnings = append(c.Warnings, shared.Warnings...)
	for _, m := range shared.Memories {
		err := s.read(&m) // Scan reports a failure
		m.everywhere = err == nil && m.Type == User
		m.Unassigned = !m.everywhere
		if m.everywhere || s.view != ForAgent {
			c.Memories = append(c.Memories, m)
		}
	}

	for _, dir := range history.ProjectMemory(s.root, s.dirs) {
		s.locateIn(c, dir, Memory{Scope: Private})
	}

	if s.view == AllProjects {
		for _, dir := range s.otherProjects() {
			s.locateIn(c, dir, Memory{Scope: Private, OtherProject: filepath.Base(dir)})
		}
	}
}

func (s *Store) otherProjects() (dirs []string) {
	own := history.ProjectMemory(s.root, s.dirs)
	all := history.AllProjectMemory(s.dirs)
	entries, _ := os.ReadDir(all) // it is missing until the first is saved
	for _, entry := range entries {
		dir := filepath.Join(all, entry.Name())
		if entry.IsDir() && !slices.Contains(own, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Withheld counts the private memories that this project's agents are not
// given: the unassigned, and those of other projects.
func (s *Store) Withheld() (unassigned, elsewhere int) {
	var private Catalog
	s.With(AllProjects).locatePrivate(&private)
	for _, m := range private.Memories {
		if m.Unassigned {
			unassigned++
		} else if m.OtherProject != "" {
			elsewhere++
		}
	}
	return unassigned, elsewhere
}

// UnassignedNotice tells the user how to assign count memories.
func UnassignedNotice(count int) string {
	return fmt.Sprintf("No agent is given your unassigned private memories (%d). In the project that each is about, run: shelf memory assign NAME", count)
}

// pathFor is where a new memory belongs.
func (s *Store) pathFor(m Memory) string {
	dir := s.folder(m.Scope)
	if m.Scope == Private && m.Type != User {
		dir = history.ProjectMemory(s.root, s.dirs)[0]
	}
	return filepath.Join(dir, m.Name+".md")
}

// prepare returns the path of a memory that is about to be written, and first marks
// the project if the path depends on that.
func (s *Store) prepare(ctx context.Context, m Memory) (path string, err error) {
	if m.Scope == Private && m.Type != User {
		err = history.MarkProject(ctx, s.root, s.dirs)
	}
	return s.pathFor(m), err
}

// Assign gives this project a private memory that is unassigned or another
// project's. Its text and its history stay as they are.
func (s *Store) Assign(ctx context.Context, name string) (Saved, error) {
	m, err := s.With(ForPerson).Get(name)
	if err != nil {
		return Saved{}, err
	}
	if m.Scope != Private || m.everywhere {
		return Saved{}, fault.Usage("%s is a %s memory of the type %s, which needs no assigning", m.Name, m.Scope, m.Type)
	}
	if !m.withheld() {
		return Saved{Memory: m}, nil
	}

	m, err = s.moveToPrivate(ctx, m)
	if err != nil {
		return Saved{}, err
	}
	return Saved{m, s.Refresh()}, nil
}

// moveToPrivate moves a memory to the private folder that its type calls for.
func (s *Store) moveToPrivate(ctx context.Context, m Memory) (Memory, error) {
	moved := m
	moved.Scope, moved.Name, moved.Unassigned, moved.OtherProject = Private, m.stem(), false, ""
	path, err := s.prepare(ctx, moved)
	if err != nil {
		return m, err
	}

	if filepath.Dir(path) == filepath.Dir(m.Path) {
		moved.Name = m.Name
		return moved, nil
	}

	var neighbours Catalog
	s.locateIn(&neighbours, filepath.Dir(path), Memory{Scope: Private})
	moved.Name = freeName(moved.Name, stems(neighbours.Memories))
	moved.Path = s.pathFor(moved)

	store, err := history.Open(s.root, s.dirs)
	if err != nil {
		return m, err
	}
	return moved, store.Move(ctx, m.Path, moved.Path)
}
