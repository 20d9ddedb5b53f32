// Package diskcache stores results that can be computed again, one file for each.
//
// An entry is ROOT/KIND/NAME. KIND says what it holds, often with a format
// version, and NAME is usually the [Key] of whatever the result depends on.
// Writes are atomic. Pruning goes by age, so using an entry renews its time.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// renewInterval keeps most reads from writing to the disk.
const renewInterval = 24 * time.Hour

// Key hashes s into a name for an entry.
func Key(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// An Entry is one file in the cache. The zero value stands for having no
// cache: it is never found, and writing it does nothing.
type Entry struct {
	path    string
	private bool
}

// At names an entry under the cache folder root, which is empty if there is no cache.
func At(root, kind, name string) Entry {
	if root == "" {
		return Entry{}
	}
	return Entry{path: filepath.Join(root, kind, name)}
}

// Private returns the same entry, to be written in a folder that only its owner can open.
func (e Entry) Private() Entry {
	e.private = true
	return e
}

// Exists reports whether the entry is there, without counting as a use.
func (e Entry) Exists() bool {
	info, err := os.Lstat(e.path)
	return err == nil && info.Mode().IsRegular()
}

// Use reports whether the entry is there, and keeps it from being pruned.
func (e Entry) Use() bool {
	info, err := os.Lstat(e.path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}

	now := time.Now()
	if now.Sub(info.ModTime()) > renewInterval {
		_ = os.Chtimes(e.path, now, now) // a read-only cache still serves
	}
	return true
}

// Read returns the entry's bytes, if there are at most limit. It counts as a use.
func (e Entry) Read(limit int64) ([]byte, error) {
	if !e.Use() {
		return nil, os.ErrNotExist
	}
	return fsx.ReadFile(e.path, limit)
}

// ReadInto is [Entry.Read] into a buffer that the caller uses again.
func (e Entry) ReadInto(data *bytes.Buffer, limit int64) error {
	if !e.Use() {
		return os.ErrNotExist
	}
	return fsx.ReadFileInto(data, e.path, limit)
}

// Write replaces the entry.
func (e Entry) Write(data []byte) error {
	if e.path == "" {
		return nil
	}

	if e.private {
		if err := os.MkdirAll(filepath.Dir(e.path), 0o700); err != nil {
			return err
		}
	}
	return fsx.WriteCache(e.path, data)
}

// Remove deletes the entry, if it can.
func (e Entry) Remove() { _ = os.Remove(e.path) }

// Load reads an entry as JSON. It returns the zero value and false if the
// entry is missing, damaged or larger than limit.
func Load[T any](e Entry, limit int64) (T, bool) {
	var value, zero T

	data, err := e.Read(limit)
	if err != nil {
		return zero, false
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return zero, false
	}
	return value, true
}

// Save writes an entry as JSON. Most callers ignore a failure, which costs only time.
func Save[T any](e Entry, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return e.Write(data)
}
