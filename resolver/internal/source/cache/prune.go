package cache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/source/git"
)

// grace is how long after its last write a temporary file or a folder may
// still belong to a running process.
const grace = time.Hour

// An Entry is a file or a whole folder that is kept or pruned as one.
type Entry struct {
	Bytes int64

	path   string
	used   time.Time
	folder bool
	temp   bool // of no use once its writer has ended
}

// Scan lists what is in each folder of root, and what else is at its top.
// It follows no link beneath root, and overlooks what vanishes meanwhile.
func Scan(root string) ([]Entry, error) { return scan(root, "") }

func scan(root, area string) ([]Entry, error) {
	children, err := os.ReadDir(filepath.Join(root, area))
	if err != nil {
		return nil, unlessGone(err)
	}

	var entries []Entry
	for _, child := range children {
		if area == "" && child.IsDir() && !temporary(child.Name()) {
			inside, err := scan(root, child.Name())
			if err != nil {
				return nil, err
			}

			entries = append(entries, inside...)
			continue
		}

		entry := Entry{path: filepath.Join(root, area, child.Name()), folder: child.IsDir()}
		entry.temp = temporary(child.Name()) || area == git.Folder
		if err := filepath.WalkDir(entry.path, entry.measure); err != nil {
			return nil, err
		}
		if !entry.used.IsZero() {
			entries = append(entries, entry)
		}
	}

	return entries, nil
}

func (e *Entry) measure(_ string, found fs.DirEntry, err error) error {
	if err != nil {
		return unlessGone(err)
	}

	info, err := found.Info()
	if err != nil {
		return unlessGone(err)
	}
	if info.Mode().IsRegular() {
		e.Bytes += info.Size()
	}
	if info.ModTime().After(e.used) {
		e.used = info.ModTime()
	}
	return nil
}

func temporary(name string) bool { return strings.HasPrefix(name, fsx.TempPrefix) }

// Busy reports whether a running process may need the entry to stay.
func (e Entry) Busy() bool {
	return (e.folder || e.temp) && time.Since(e.used) < grace
}

// Stale reports whether the entry is abandoned, or was last used at least age ago.
func (e Entry) Stale(age time.Duration) bool {
	if e.temp {
		return !e.Busy()
	}
	return age == 0 || time.Since(e.used) >= age
}

// Remove deletes the entry so that nobody sees a part of it. Its area stays,
// since a writer may be about to use it.
func (e Entry) Remove() error {
	if !e.folder {
		return unlessGone(os.Remove(e.path))
	}

	doomed := filepath.Join(filepath.Dir(e.path), fsx.TempPrefix+rand.Text())
	if err := os.Rename(e.path, doomed); err != nil {
		return unlessGone(err)
	}
	return os.RemoveAll(doomed)
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
