package served

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const (
	keyFolder  = "serve-keys-v1" // its name carries the format's version
	lockSuffix = ".lock"
	maxKeySize = 1 << 10
)

// A Key allows writing to one run of one server. It is kept in a file named
// after the server's address. The server holds a lock beside that file, so a
// key that a killed server left behind is never sent to the port's next user.
type Key struct {
	Path string

	secret string
	lock   *filelock.Lock
}

func keyPath(dirs home.Dirs, address net.Addr) string {
	name := strings.NewReplacer(":", "-", "[", "", "]", "").Replace(address.String())
	return filepath.Join(dirs.Data, keyFolder, name)
}

// NewKey makes the key of a server that already listens on address.
func NewKey(dirs home.Dirs, address net.Addr) (*Key, error) {
	key := &Key{Path: keyPath(dirs, address), secret: "shelf_" + rand.Text()}

	if err := os.MkdirAll(dirs.Data, 0o755); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(key.Path), 0o700); err != nil {
		return nil, err
	}

	// A new file, so that it takes no permissions from an old one.
	if err := os.Remove(key.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := fsx.Create(key.Path, []byte(key.secret+"\n"), 0o600, false); err != nil {
		return nil, err
	}

	// Only a client that is looking at the lock can hold it, and only for a moment.
	lock, err := filelock.Acquire(context.Background(), key.Path+lockSuffix, filelock.Options{})
	if err != nil {
		return nil, err
	}
	key.lock = lock
	return key, nil
}

// Matches reports whether secret is the key.
func (k *Key) Matches(secret string) bool {
	return subtle.ConstantTimeCompare([]byte(secret), []byte(k.secret)) == 1
}

// Withdraw stops clients from sending the key. Call it before giving up the
// address. A file that it cannot remove is harmless without the lock.
func (k *Key) Withdraw() {
	k.lock.Release()
	_ = os.Remove(k.Path)
	_ = os.Remove(k.Path + lockSuffix)
}

// liveKey returns the key of this user's server at address, or "" if none runs there.
func liveKey(address net.Addr) string {
	dirs, err := home.Find()
	if err != nil {
		return ""
	}

	path := keyPath(dirs, address)
	if !filelock.Held(path + lockSuffix) {
		return ""
	}

	secret, err := fsx.ReadFile(path, maxKeySize)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(secret))
}
