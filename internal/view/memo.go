package view

import (
	"net/url"
	"path/filepath"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/internal/memory/history"
	"github.com/shelf-skills/shelf/internal/memory/notes"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

// A memo is a memory or a task note.
type memo struct {
	Name     string // as shelf load takes it, such as memory:deploys
	Summary  string
	Tags     []string
	Changed  time.Time
	Path     string // from the project's root, or absolute if outside it
	Body     string
	ReadOnly string // why it cannot be changed here
	Warnings []string

	Hash string // set by [memoStore.get], as data is
	data []byte
}

func (m memo) Title() string {
	_, bare := recall.Split(m.Name)
	return bare
}

func (m memo) IsNote() bool {
	kind, _ := recall.Split(m.Name)
	return kind == recall.Note
}

// Link is the memo's address, after the key.
func (m memo) Link() string { return "/memories/" + url.PathEscape(m.Name) }

// Source is the whole file.
func (m memo) Source() string { return text.Decode(m.data) }

// A memoStore is a project's memories and notes, as their owner sees them.
type memoStore struct {
	root     string
	memories *memory.Store
	notes    *notes.Book
	both     *recall.Store
	versions *history.Store
}

func (s *site) memos() (*memoStore, error) {
	memories, err := memory.Open(s.root, s.dirs)
	if err != nil {
		return nil, err
	}

	book, err := notes.Open(s.root, s.dirs)
	if err != nil {
		return nil, err
	}

	both, err := recall.Open(s.root)
	if err != nil {
		return nil, err
	}

	versions, err := history.Open(s.root, s.dirs)
	if err != nil {
		return nil, err
	}
	return &memoStore{fsx.RealPath(s.root), memories.With(memory.ForPerson), book, both.WithUnassigned(), versions}, nil
}

// list returns the memories and then the notes, and names what could not be read.
func (s *memoStore) list() (memos []memo, warnings []string) {
	catalog := s.memories.Scan()
	for _, m := range catalog.Memories {
		memos = append(memos, s.memoryMemo(m))
	}

	all, err := s.notes.List()
	if err != nil {
		return memos, append(catalog.Warnings, err.Error())
	}

	for _, n := range all {
		memos = append(memos, noteMemo(n))
	}
	return memos, catalog.Warnings
}

// get reads one memo. Its bytes and its hash come from one reading.
func (s *memoStore) get(name string) (memo, error) {
	kind, bare := recall.Split(name)
	if kind == "" || bare == "" {
		return memo{}, fault.New(fault.NotFound, "there is no memory or note %q", name)
	}

	if kind == recall.Memory {
		m, err := s.memories.Get(bare)
		return s.memoryMemo(m), err
	}

	n, err := s.notes.Get(bare)
	if err != nil {
		return memo{}, err
	}

	found := noteMemo(n)
	found.data, found.Hash, err = s.versions.Read(found.Path)
	return found, err
}

// isGone reports whether get failed because there is no such file now.
func isGone(err error) bool { return fault.Is(err, fault.NotFound, fault.NoNote) }

// linkTo returns the address of the memo in a file, or else that of the list.
// A write may change a memory's name.
func (s *memoStore) linkTo(path string) string {
	memos, _ := s.list()
	for _, m := range memos {
		if m.Path == s.fromRoot(path) {
			return m.Link()
		}
	}
	return "/memories"
}

func (s *memoStore) fromRoot(path string) string {
	rest, err := filepath.Rel(s.root, path)
	if err != nil || !filepath.IsLocal(rest) {
		return path
	}
	return filepath.ToSlash(rest)
}

func (s *memoStore) memoryMemo(m memory.Memory) memo {
	found := memo{
		Name: recall.Memory + ":" + m.Name, Summary: m.Description, Tags: []string{string(m.Scope), string(m.Type)},
		Changed: m.Modified, Path: s.fromRoot(m.Path), Body: m.Body, Hash: m.Hash, data: m.Data,
	}

	if m.Scope == memory.Organisation {
		found.ReadOnly = "It came with the skill " + m.Skill + ". Change it at that skill's source, and run shelf update."
	}
	if m.Unassigned {
		found.Tags = append(found.Tags, "unassigned")
		found.Warnings = []string{"It belongs to no project yet, so agents are not given it. To give it to this one: shelf memory assign " + text.ShellWord(m.Name)}
	}
	return found
}

func noteMemo(n *notes.Note) memo {
	found := memo{
		Name: recall.Note + ":" + n.Name, Summary: n.Summary(), Tags: []string{"note"},
		Changed: n.Updated, Path: n.Path, Body: n.Text, Warnings: n.Warnings,
	}

	if n.Active {
		found.Tags = append(found.Tags, "active")
	}
	if n.Finished() {
		found.Tags = append(found.Tags, "finished")
	}
	return found
}
