package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// A Confined is a path that was checked to lie in a folder. Its methods go
// through [os.Root], so a link swapped in after the check cannot lead out.
type Confined struct {
	Root string // with its links resolved; if empty, the path may lead anywhere
	Path string // with its links resolved
}

// Confine resolves path, and refuses one that leads out of root or into its .git folder.
func Confine(root, path string) (Confined, error) {
	resolved, err := Resolve(path)
	if err != nil {
		return Confined{}, err
	}

	// A folder above a resolved path has no links left to resolve.
	root = filepath.Clean(root)
	if !Within(root, resolved) {
		if root, err = Resolve(root); err != nil {
			return Confined{}, err
		}
	}

	if !Within(root, resolved) || insideGit(root, resolved) {
		return Confined{}, fault.New(fault.UnsafePath, "%s leads to %s, which is not among the project's files", path, resolved).
			WithHint("shelf never writes through such a path; replace the link with a real file or folder")
	}
	return Confined{Root: root, Path: resolved}, nil
}

func insideGit(root, path string) bool {
	for ; len(path) > len(root); path = filepath.Dir(path) {
		if strings.EqualFold(filepath.Base(path), ".git") {
			return true
		}
	}
	return false
}

// ReadFile is [ReadFile] within the root.
func (c Confined) ReadFile(limit int64) (data []byte, err error) {
	err = c.use(func(dir folder, name string) error {
		data, err = readFile(dir, name, limit)
		return err
	})
	return data, err
}

// WriteFile is [WriteFile] within the root, which it creates if needed.
func (c Confined) WriteFile(data []byte, perm fs.FileMode) error {
	if c.Root != "" {
		if err := os.MkdirAll(c.Root, 0o755); err != nil {
			return err
		}
	}

	err := c.use(func(dir folder, name string) error { return replace(dir, name, data, perm, true) })
	if err != nil {
		return err
	}
	return SyncDir(filepath.Dir(c.Path))
}

// Remove is [os.Remove] within the root.
func (c Confined) Remove() error { return c.use(folder.Remove) }

// use opens the root, and calls do with the path's name in it.
func (c Confined) use(do func(dir folder, name string) error) error {
	if c.Root == "" {
		return do(anywhere{}, c.Path)
	}

	name, err := filepath.Rel(c.Root, c.Path)
	if err != nil {
		return err
	}

	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()

	// Word a failure as package os does: "open /whole/path", not "openat name".
	err = do(root, name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !filepath.IsAbs(failed.Path) {
		failed.Op = strings.TrimSuffix(failed.Op, "at")
		failed.Path = filepath.Join(c.Root, failed.Path)
	}
	return err
}

// A folder is where names are looked up: an [os.Root], or [anywhere].
type folder interface {
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	MkdirAll(name string, perm fs.FileMode) error
	Lstat(name string) (fs.FileInfo, error)
	Chmod(name string, mode fs.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
}

// anywhere is the whole file system.
type anywhere struct{}

func (anywhere) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(name, flag, perm)
}
func (anywhere) MkdirAll(name string, perm fs.FileMode) error { return os.MkdirAll(name, perm) }
func (anywhere) Lstat(name string) (fs.FileInfo, error)       { return os.Lstat(name) }
func (anywhere) Chmod(name string, mode fs.FileMode) error    { return os.Chmod(name, mode) }
func (anywhere) Rename(from, to string) error                 { return os.Rename(from, to) }
func (anywhere) Remove(name string) error                     { return os.Remove(name) }
