// Package token keeps a server's tokens, and what each may read and publish.
//
// Start with [Open]. Only a token's hash is stored, and a change takes effect
// in a running server at its next request.
package token

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const formatVersion = 1

// ErrUnknown is the error for a token that is wrong or revoked.
var ErrUnknown = errors.New("the token is wrong, or was revoked")

// A Token is a name and its grants, which are globs of repositories.
type Token struct {
	Name    string    `json:"name"`
	Read    []string  `json:"read"`
	Publish []string  `json:"publish"`
	Created time.Time `json:"created"`
}

type stored struct {
	Token
	Hash string `json:"hash,omitempty"`
}

type file struct {
	Version int      `json:"version"`
	Tokens  []stored `json:"tokens"`
}

// A Store is the tokens of one registry folder. It is safe for concurrent use.
type Store struct {
	path string

	mu     sync.Mutex
	stamp  fsx.Stamp
	access map[string]*Access // by hash; "" is the anonymous caller
}

// Open returns the store of the registry in dir, and reads nothing yet. Its file
// cannot be served, since no repository's name starts with a dot.
func Open(dir string) *Store { return &Store{path: filepath.Join(dir, ".shelf-server", "tokens.json")} }

// A secret has 130 random bits, so a fast hash is enough.
func hash(secret string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(secret))) }

func (s *Store) read() (file, error) {
	f := file{Version: formatVersion}
	data, err := fsx.ReadFile(s.path, 64<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, err
	}

	if err := json.Unmarshal(data, &f); f.Version > formatVersion {
		return f, fault.New(fault.NewerFormat, "%s has format version %d, and this shelf reads up to %d", s.path, f.Version, formatVersion).
			WithHint("upgrade shelf")
	} else if err != nil {
		return f, fault.New(fault.BadTokens, "%s is damaged: %w", s.path, err).WithHint("restore it from a backup")
	}
	return f, nil
}

// InUse reports whether a token was ever created. Revoking the last one, or
// losing the file while serving, does not open the server.
func (s *Store) InUse() (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.refresh()
	return s.access != nil || err != nil, err
}

// Authenticate tells what the holder of secret may do. "" is the anonymous caller.
func (s *Store) Authenticate(secret string) (*Access, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refresh(); err != nil {
		return nil, err
	}

	if secret == "" && s.access == nil {
		return &Access{Name: AnonymousName}, nil
	} else if secret == "" {
		return s.access[""], nil
	}

	if access := s.access[hash(secret)]; access != nil {
		return access, nil
	}
	return nil, ErrUnknown
}

func (s *Store) refresh() error {
	var stamp fsx.Stamp
	if info, err := os.Stat(s.path); err == nil {
		stamp = fsx.StampOf(info)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	// A second change in the same clock tick could keep the stamp.
	if stamp == s.stamp && time.Since(time.Unix(0, stamp.Newest())) > time.Second {
		return nil
	}

	f, err := s.read()
	if err != nil {
		return err
	}

	everyone := &Access{Name: AnonymousName}
	if i := slices.IndexFunc(f.Tokens, named(AnonymousName)); i >= 0 {
		everyone.read = f.Tokens[i].Read
	}

	s.stamp, s.access = stamp, map[string]*Access{}
	for _, t := range f.Tokens {
		s.access[t.Hash] = &Access{t.Name, slices.Concat(t.Read, everyone.read), t.Publish}
	}

	s.access[""] = everyone
	return nil
}

func named(name string) func(stored) bool { return func(t stored) bool { return t.Name == name } }

// List returns the tokens, oldest first.
func (s *Store) List() ([]Token, error) {
	f, err := s.read()
	tokens := make([]Token, len(f.Tokens))
	for i, t := range f.Tokens {
		tokens[i] = t.Token
	}
	return tokens, err
}

// Create adds a token and returns its secret, which is not kept. The anonymous name has none.
func (s *Store) Create(ctx context.Context, name string, read, publish []string) (secret string, err error) {
	switch {
	case !skill.SafeName(name):
		return "", fault.Usage("%q cannot be a token's name: use letters, digits, -, _ and . only", name)
	case len(read)+len(publish) == 0:
		return "", fault.Usage("the token would allow nothing").WithHint("add --read 'org/**' or --publish 'team-a/**'")
	case name == AnonymousName && len(publish) > 0:
		return "", fault.Usage("publishing always needs a token, so %s takes only --read", AnonymousName)
	}

	for _, glob := range slices.Concat(read, publish) {
		if err := checkGlob(glob); err != nil {
			return "", err
		}
	}

	t := stored{Token: Token{name, append([]string{}, read...), append([]string{}, publish...), time.Now().UTC().Truncate(time.Second)}}
	if name != AnonymousName {
		secret = "shelf_" + rand.Text()
		t.Hash = hash(secret)
	}

	return secret, s.update(ctx, func(f *file) error {
		if slices.ContainsFunc(f.Tokens, named(name)) {
			return fault.New(fault.Exists, "there is a token named %s already", name).
				WithHint("choose another name, or first revoke that one in %s", s.path)
		}

		f.Tokens = append(f.Tokens, t)
		return nil
	})
}

// Revoke removes a token.
func (s *Store) Revoke(ctx context.Context, name string) error {
	return s.update(ctx, func(f *file) error {
		if !slices.ContainsFunc(f.Tokens, named(name)) {
			names := make([]string, len(f.Tokens))
			for i, t := range f.Tokens {
				names[i] = t.Name
			}
			return fault.New(fault.NotFound, "there is no token named %s in %s", name, s.path).
				WithHint("it has %s", cmp.Or(text.Some(names, 10), "none"))
		}

		f.Tokens = slices.DeleteFunc(f.Tokens, named(name))
		return nil
	})
}

func (s *Store) update(ctx context.Context, change func(*file) error) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o755); err != nil {
		return err
	}

	lock, err := filelock.Acquire(ctx, s.path+".lock", filelock.Options{})
	if err != nil {
		return err
	}
	defer lock.Release()

	f, err := s.read()
	if err == nil {
		err = change(&f)
	}
	if err != nil {
		return err
	}

	data, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return fsx.WriteFile(s.path, append(data, '\n'), 0o600)
}
