// Package recall gives memories, task notes and skills one set of names, for search,
// load and edit on the command line and over MCP alike.
//
// Start with [Open]. A memory is memory:NAME and a note is note:NAME. They are ranked
// apart from skills, whose order they never change. Every write goes through package
// history.
package recall

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/notes"
)

// The kinds of thing that have a name.
const (
	Skill  = "skill"
	Memory = "memory"
	Note   = "note"
)

// A Store is what one project remembers. It holds no state, so it follows edits.
type Store struct {
	root     string
	memories *memory.Store
	notes    *notes.Book
	versions *history.Store
}

// An Item is a memory or a note.
type Item struct {
	Kind        string `json:"kind"`
	Name        string `json:"name"` // with its kind before it
	Description string `json:"description"`
	Path        string `json:"path"`

	body string
}

// A Hit is an item that matches a query.
type Hit struct {
	Item
	Score float64
}

// A Document is an item with its whole text.
type Document struct {
	Item
	Text string `json:"body"`
	Hash string `json:"hash"`
}

// Open reads nothing yet.
func Open(root string) (*Store, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	s := &Store{root: root}
	if s.memories, err = memory.Open(root, dirs); err != nil {
		return nil, err
	}
	if s.notes, err = notes.Open(root, dirs); err != nil {
		return nil, err
	}

	s.versions, err = history.Open(root, dirs)
	return s, err
}

// WithUnassigned returns a store that also has the private memories that belong
// to no project. It is for a person's search, never for an agent.
func (s *Store) WithUnassigned() *Store {
	wider := *s
	wider.memories = s.memories.With(memory.ForPerson)
	return &wider
}

// Split takes a name apart. One with no prefix has no kind.
func Split(name string) (kind, bare string) {
	if kind, bare, ok := strings.Cut(name, ":"); ok && (kind == Memory || kind == Note) {
		return kind, bare
	}
	return "", name
}

// Search returns up to limit memories and notes, best first. With an error, it
// still returns what it could read.
func (s *Store) Search(query string, limit int) ([]Hit, error) {
	items, err := s.items()
	if len(items) == 0 {
		return nil, err
	}

	docs := make([]rank.Document, len(items))
	for i, item := range items {
		_, bare := Split(item.Name)
		docs[i] = rank.Document{Title: bare, Summary: item.Description, Body: item.body}
	}

	matches := rank.Build(docs).Search(query)
	var hits []Hit
	for _, match := range matches[:min(len(matches), limit)] {
		hits = append(hits, Hit{items[match.Doc], match.Score})
	}
	return hits, err
}

func (s *Store) items() (items []Item, err error) {
	catalog := s.memories.Scan()
	for _, m := range catalog.Memories {
		items = append(items, memoryItem(m))
	}

	all, err := s.notes.List()
	for _, n := range all {
		items = append(items, s.noteItem(n))
	}

	if len(catalog.Warnings) > 0 {
		err = errors.Join(err, errors.New(text.Some(catalog.Warnings, 3)))
	}
	return items, err
}

func memoryItem(m memory.Memory) Item {
	return Item{Memory, Memory + ":" + m.Name, m.Description, m.Path, m.Body}
}

func (s *Store) noteItem(n *notes.Note) Item {
	return Item{Note, Note + ":" + n.Name, n.Summary(), filepath.Join(s.root, n.Path), n.Text}
}

// Load reads a memory or a note. Without a prefix, a memory comes first.
func (s *Store) Load(name string) (*Document, error) {
	kind, bare := Split(name)
	if bare == "" {
		return nil, fault.Usage("%q lacks a name", name).WithHint("see shelf memory list and shelf notes list")
	}

	if kind != Note {
		m, err := s.memories.Get(bare)
		if err == nil {
			return &Document{memoryItem(m), text.Decode(m.Data), history.Hash(m.Data)}, nil
		} else if kind == Memory {
			return nil, err
		}
	}

	n, err := s.notes.Get(bare)
	if err != nil {
		return nil, err
	}
	return &Document{s.noteItem(n), n.Text, n.Hash}, nil
}
