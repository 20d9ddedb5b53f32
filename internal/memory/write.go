package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

// An Origin is what history records about a change.
type Origin struct{ Author, Conversation, Reason string }

// A Saved is a memory as a change left it.
type Saved struct {
	Memory
	Warnings []string `json:"warnings,omitempty"`
}

// Add saves a new memory. It never replaces one.
func (s *Store) Add(ctx context.Context, d Draft, by Origin) (Saved, error) {
	m, err := s.render(d)
	if err != nil {
		return Saved{}, err
	}

	existing := s.With(ForPerson).Scan().Memories
	taken := stems(existing)
	existing = slices.DeleteFunc(existing, Memory.withheld)
	for _, other := range existing {
		named := strings.EqualFold(other.stem(), m.Name) && (d.Name != "" || other.Body == m.Body)
		if named && (other.Scope == m.Scope || d.Scope == "") {
			return Saved{}, alreadyExists(other)
		}
	}

	if d.Name == "" { // different facts may start with the same words
		d.Name = freeName(m.Name, taken)
		if m, err = s.render(d); err != nil {
			return Saved{}, err
		}
	}

	saved, err := s.create(ctx, m, by)
	if isStale(err) {
		return saved, alreadyExists(m)
	}
	if err != nil {
		return saved, err
	}

	saved.Warnings = append(staleSigns(m.Description+"\n"+m.Body), s.Refresh()...)
	mine := wordSet(m)
	for _, other := range existing {
		if similar(mine, wordSet(other)) {
			saved.Warnings = append(saved.Warnings, "it is close to "+other.Name+"; if it replaces that one, remove that with shelf memory rm")
			break
		}
	}
	return saved, nil
}

func alreadyExists(m Memory) error {
	err := fault.New(fault.Exists, "the %s memory %s is there already", m.Scope, m.stem())
	if m.Scope == Organisation {
		return err.WithHint("choose another name, or add yours beside it with --scope team")
	}
	return err.WithHint("choose another name, or change it with: shelf memory edit %s", text.ShellWord(m.Name))
}

// stems returns the set of the memories' file names, in lower case since some file
// systems ignore case.
func stems(memories []Memory) map[string]bool {
	taken := map[string]bool{}
	for _, m := range memories {
		taken[strings.ToLower(m.stem())] = true
	}
	return taken
}

func freeName(name string, taken map[string]bool) string {
	free, _ := freeNameFrom(name, 1, taken)
	return free
}

// freeNameFrom tries the numbers from first on, of which 1 is the bare name.
func freeNameFrom(name string, first int, taken map[string]bool) (free string, number int) {
	for number = first; ; number++ {
		free = name
		if number > 1 {
			free = fmt.Sprintf("%s-%d", name, number)
		}
		if !taken[strings.ToLower(free)] {
			return free, number
		}
	}
}

func isStale(err error) bool {
	_, stale := errors.AsType[*history.StaleError](err)
	return stale
}

// Edit changes a memory. Without IfHash, an edit that another writer overtakes
// is applied again to the new text, so neither is lost. A change of type to or
// from [User] moves the memory to where that type belongs.
func (s *Store) Edit(ctx context.Context, name string, e Edit, by Origin) (Saved, error) {
	for {
		m, err := s.Get(name)
		if err != nil {
			return Saved{}, err
		}
		if err := m.Scope.Writable(); err != nil {
			return Saved{}, err
		}

		data, err := e.apply(m)
		if err != nil {
			return Saved{}, err
		}

		wasUser := m.Type == User
		if err := m.parse(data); err != nil {
			return Saved{}, err
		}
		if e.IfHash != "" {
			m.Hash = e.IfHash
		}

		saved, err := s.save(ctx, m, m.Hash, by)
		if isStale(err) && e.IfHash == "" && ctx.Err() == nil {
			continue
		}

		isUser := m.Type == User
		misplaced := isUser != wasUser && (isUser || m.Scope == Private)
		if err == nil && misplaced {
			saved.Memory, err = s.moveToPrivate(ctx, saved.Memory)
		}

		if err == nil {
			written := strings.Join([]string{text.Decode(e.File), e.Body, e.Append, e.Description}, "\n")
			saved.Warnings = append(staleSigns(written), s.Refresh()...)
		}
		return saved, err
	}
}

// Remove deletes a memory, which history keeps. ifHash may be empty.
func (s *Store) Remove(ctx context.Context, name, ifHash string, by Origin) (Saved, error) {
	m, err := s.find(name)
	if err != nil {
		return Saved{}, err
	}
	if err := m.Scope.Writable(); err != nil {
		return Saved{}, err
	}

	_ = s.read(&m) // one that cannot be read can still be removed
	if m.Hash, err = s.write(ctx, history.Change{Path: m.Path, Delete: true, IfHash: ifHash}, by); err != nil {
		return Saved{}, err
	}
	return Saved{m, s.Refresh()}, nil
}

// create saves a memory that must not exist yet.
func (s *Store) create(ctx context.Context, m Memory, by Origin) (saved Saved, err error) {
	m.Path, err = s.prepare(ctx, m)
	if err != nil {
		return Saved{}, err
	}
	return s.save(ctx, m, history.Absent, by)
}

func (s *Store) save(ctx context.Context, m Memory, ifHash string, by Origin) (Saved, error) {
	hash, err := s.write(ctx, history.Change{Path: m.Path, Data: m.Data, IfHash: ifHash}, by)
	if err != nil {
		return Saved{}, err
	}

	m.Hash, m.Modified = hash, time.Now().UTC().Truncate(time.Second)
	return Saved{Memory: m}, nil
}

func (s *Store) write(ctx context.Context, change history.Change, by Origin) (string, error) {
	store, err := history.Open(s.root, s.dirs)
	if err != nil {
		return "", err
	}

	change.Author, change.Conversation, change.Reason = by.Author, by.Conversation, by.Reason
	return store.Write(ctx, change)
}
