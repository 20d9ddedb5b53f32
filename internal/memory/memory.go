// Package memory keeps facts that outlast a conversation, one Markdown file each.
//
// Start with [Open]. [Store.Index] is what an agent always sees, a line for each
// memory, and [Store.Get] reads one on demand.
//
// Nothing is cached, and a hand-written file is read and kept as it is. Every change
// goes through package history. Nothing of a private memory is written into the
// project, and only one of the type [User] is seen in other projects.
package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/resolver"
)

// MaxSize is the most bytes that one memory's file may hold.
const MaxSize = 1 << 20

// A Scope says who shares a memory.
type Scope string

// The scopes, in the order that they are listed.
const (
	Private      Scope = "private"      // in the user's data folder
	Team         Scope = "team"         // in the project, to be committed
	Organisation Scope = "organisation" // in an installed skill; read-only
)

// A Type says what a memory is about.
type Type string

// The types that shelf writes. A hand-written file may name another.
const (
	User      Type = "user"
	Feedback  Type = "feedback"
	Project   Type = "project"
	Reference Type = "reference"
)

// A Memory is one file.
type Memory struct {
	// Name is what [Store.Get] takes: the file's, without .md. Where several
	// share it, the scope or the skill comes first, as in team/deploys.
	Name        string    `json:"name"`
	Description string    `json:"description"` // or the body's first line, for want of one
	Type        Type      `json:"type"`
	Scope       Scope     `json:"scope"`
	Skill       string    `json:"skill,omitempty"` // that an organisation memory came in
	Path        string    `json:"path"`            // absolute
	Modified    time.Time `json:"modified"`
	Hash        string    `json:"hash,omitempty"` // from Get, of a memory that can be written
	// Unassigned marks a private memory that is about some project, but names none.
	Unassigned bool `json:"unassigned,omitempty"`
	// OtherProject is the folder of the other project that a private memory is about.
	OtherProject string `json:"other_project,omitempty"`

	Body string `json:"-"`
	Data []byte `json:"-"` // the whole file

	everywhere bool // it is private, and seen in every project
}

// A Store is the memories of one user in one project.
type Store struct {
	root string
	dirs home.Dirs
	view View
}

// Open reads and creates nothing yet. root is the project's folder. The store
// has the view [ForAgent].
func Open(root string, dirs home.Dirs) (*Store, error) {
	root, err := fsx.Resolve(root)
	if err != nil {
		return nil, err
	}
	return &Store{root, dirs, ForAgent}, nil
}

func (s *Store) folder(scope Scope) string {
	if scope == Private {
		return history.PrivateMemory(s.dirs)
	}
	return history.TeamMemory(s.root)
}

// A Catalog is every memory that could be read.
type Catalog struct {
	Memories []Memory // by scope, then by name
	Warnings []string // what was left out, and why
}

// List is the memories of [Store.Scan].
func (s *Store) List() ([]Memory, error) { return s.Scan().Memories, nil }

// Scan reads every scope. One bad file never hides the rest.
func (s *Store) Scan() Catalog {
	found := s.locate()
	catalog := Catalog{Memories: []Memory{}, Warnings: found.Warnings}
	for _, m := range found.Memories {
		var err error
		if m.Data == nil {
			err = s.read(&m)
		}

		if err == nil {
			catalog.Memories = append(catalog.Memories, m)
		} else if !errors.Is(err, fs.ErrNotExist) {
			catalog.Warnings = append(catalog.Warnings, err.Error())
		}
	}

	return catalog
}

// locate lists the memories' files. It reads only those whose type decides who sees
// them.
func (s *Store) locate() Catalog {
	var c Catalog
	s.locatePrivate(&c)
	s.locateIn(&c, s.folder(Team), Memory{Scope: Team})
	folders, err := s.organisationFolders()
	if err != nil {
		c.Warnings = append(c.Warnings, "organisation memories are left out: "+err.Error())
	}

	for _, folder := range folders {
		s.locateIn(&c, folder.Dir, Memory{Scope: Organisation, Skill: folder.Skill})
	}

	assignNames(c.Memories)
	return c
}

func (s *Store) organisationFolders() ([]resolver.MemoryFolder, error) {
	project, err := resolver.Open(resolver.Options{Dir: s.root})
	if err != nil {
		return nil, err
	}
	return project.MemoryFolders()
}

func (s *Store) locateIn(c *Catalog, dir string, m Memory) {
	var entries []os.DirEntry
	_, err := s.confine(m.Scope, dir)
	if err == nil {
		entries, err = os.ReadDir(dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.Warnings = append(c.Warnings, err.Error())
	}

	for _, entry := range entries {
		m.Path = filepath.Join(dir, entry.Name())
		m.Name = m.stem()
		if m.Path == history.AllProjectMemory(s.dirs) {
			continue
		}

		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			c.Warnings = append(c.Warnings, m.Path+" is a folder, so it is not read; move its memories up beside it")
		} else if isMemoryFile(entry.Name()) {
			c.Memories = append(c.Memories, m)
		}
	}
}

func isMemoryFile(name string) bool {
	return strings.EqualFold(filepath.Ext(name), ".md") && name[0] != '.' &&
		!strings.EqualFold(name, IndexFile) && !strings.EqualFold(name, "README.md")
}

// confine refuses a shared memory's path if a link leads it out of the project.
// Otherwise a cloned project could pull the user's files into a prompt.
func (s *Store) confine(scope Scope, path string) (fsx.Confined, error) {
	if scope == Private {
		return fsx.Confined{Path: path}, nil
	}
	return fsx.Confine(s.root, path)
}

func (s *Store) read(m *Memory) error {
	file, err := s.confine(m.Scope, m.Path)
	if err != nil {
		return err
	}

	info, err := os.Stat(m.Path)
	if err != nil {
		return err
	}

	m.Modified = info.ModTime().UTC().Truncate(time.Second)
	data, err := file.ReadFile(MaxSize)
	if err != nil {
		return err
	}
	return m.parse(data)
}

// Get reads one memory, with the hash that [Edit.IfHash] takes.
func (s *Store) Get(name string) (Memory, error) {
	m, err := s.find(name)
	if err != nil {
		return m, err
	}
	if err := s.read(&m); err != nil || m.Scope == Organisation {
		return m, err
	}

	store, err := history.Open(s.root, s.dirs)
	if err != nil {
		return m, err
	}

	// The text and its hash must come from one reading.
	data, hash, err := store.Read(m.Path)
	if err != nil {
		return m, err
	}

	m.Hash = hash
	if hash == history.Absent {
		return m, notFound(name)
	}

	err = m.parse(data)
	return m, err
}
