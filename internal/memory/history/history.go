// Package history is the one way that shelf writes memories, notes and a
// project's own skills.
//
// Start with [Open]. [Store.Write] keeps every version with its author, first
// saving any edit that was made outside it. It refuses a stale hash, a secret,
// and any path outside those three scopes. Processes may write at once.
package history

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/skill"
)

// Absent is the hash of a file that does not exist.
const Absent = "absent"

// A Store writes and versions one project's files, and the user's private memories.
type Store struct {
	root string
	dirs home.Dirs
}

// A Change gives one file new content. Path is absolute, or from the project's root.
type Change struct {
	Path   string
	Data   []byte
	Delete bool
	IfHash string // what the file's hash must still be; "" skips the check

	Author       string // by default the user's name
	Conversation string
	Reason       string

	together []string // see [Version.Together]
}

// A StaleError says that a file is no longer as its writer read it. It comes
// wrapped in an error with the code "stale".
type StaleError struct {
	Path, Hash string
	Current    []byte
}

func (e *StaleError) Error() string {
	if e.Hash == Absent {
		return e.Path + " does not exist now"
	}
	return fmt.Sprintf("%s has changed since it was read; its hash is now %s, and its text:\n%s", e.Path, e.Hash, e.Current)
}

// Open returns the store of the project at root. It writes nothing.
func Open(root string, dirs home.Dirs) (*Store, error) {
	root, err := fsx.Resolve(root)
	return &Store{root, dirs}, err
}

// Hash names a file's content.
func Hash(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// Read returns a file and its hash, which is [Absent] if there is none. It
// follows no link out of the project.
func (s *Store) Read(path string) (data []byte, hash string, err error) {
	f, err := s.locate(path)
	if err != nil {
		return nil, "", err
	}
	return f.read()
}

func (f file) read() ([]byte, string, error) {
	data, err := f.confined().ReadFile(skill.MaxDocumentSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Absent, nil
	}
	return data, Hash(data), err
}

// Write makes a change, and returns the file's new hash.
func (s *Store) Write(ctx context.Context, change Change) (hash string, err error) {
	f, err := s.writable(ctx, change.Path)
	if err != nil {
		return "", err
	}

	hash = Absent
	if !change.Delete {
		hash = Hash(change.Data)
		if err := f.checkContent(change.Data); err != nil {
			return "", err
		}
	}

	if !f.private {
		if err := s.followMove(ctx); err != nil {
			return "", err
		}
		f.history = filepath.Join(s.historyAt(s.root), filepath.Base(f.history))
	}

	if err := os.MkdirAll(f.history, 0o700); err != nil {
		return "", err
	}

	lock, err := filelock.Acquire(ctx, filepath.Join(f.history, "lock"), filelock.Options{})
	if err != nil {
		return "", err
	}
	defer lock.Release()

	current, currentHash, err := f.read()
	switch {
	case err != nil:
		return "", err
	case change.IfHash != "" && strings.TrimPrefix(change.IfHash, "sha256:") != strings.TrimPrefix(currentHash, "sha256:"):
		return "", fault.New(fault.Stale, "%w", &StaleError{f.name, currentHash, current}).
			WithHint("make the change again on the current text, with --if-hash %s", currentHash)
	case hash == currentHash:
		return hash, nil
	}

	// Write the history first, so that a crash in between loses nothing.
	version := Version{
		Hash:         hash,
		Author:       cmp.Or(change.Author, userName()),
		Conversation: change.Conversation,
		Reason:       secret.Redact(change.Reason),
		Together:     change.together,
	}
	if err := f.record(current, currentHash, version, change.Data); err != nil {
		return "", err
	}
	if change.Delete {
		return hash, f.confined().Remove()
	}

	mode := f.mode()
	if f.inSkill && bytes.HasPrefix(change.Data, []byte("#!")) {
		mode = 0o755
	}
	return hash, f.confined().WriteFile(change.Data, mode)
}

func (f file) mode() fs.FileMode {
	if f.private {
		return 0o600
	}
	return 0o644
}

func userName() string { return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), "user") }

// checkContent refuses content that is too large or holds a secret.
func (f file) checkContent(data []byte) error {
	if len(data) > skill.MaxDocumentSize {
		return fault.New(fault.Limit, "%s would be larger than the limit of %s", f.name, fsx.Size(skill.MaxDocumentSize))
	}

	found := secret.Scan(f.name, data)
	if !f.inSkill { // only a skill may hold sample code that looks like a secret
		found = append(found, secret.Suspects(f.name, data)...)
	}
	if len(found) > 0 {
		return fault.New(fault.Secret, "%s:%d would hold a secret (%s)", f.name, found[0].Line, found[0].Rule).
			WithHint("say where the secret is kept instead; if it is none, put %s on that line", secret.AllowMarker)
	}
	return nil
}
