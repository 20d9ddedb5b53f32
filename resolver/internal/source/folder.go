package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Folder is where a skill on disk really is, or "" for any other source.
func (s *Sources) Folder(source origin.Source) string {
	if !source.IsFolder() {
		return ""
	}

	dir := filepath.Join(s.Abs(source.Location), filepath.FromSlash(source.Dir))
	if resolved, err := s.resolve(dir); err == nil {
		return resolved
	}
	return dir
}

// resolve is [fsx.Resolve]. Most skills share a parent, which is resolved only once.
func (s *Sources) resolve(dir string) (string, error) {
	info, err := os.Lstat(dir)
	isPlainFolder := err == nil && info.Mode().Type() == fs.ModeDir
	if !isPlainFolder || runtime.GOOS == "windows" { // there, resolving also corrects the name's case
		return fsx.Resolve(dir)
	}

	parent, name := filepath.Split(dir)
	realParent, err := s.parents.get(parent, func() (string, error) { return fsx.Resolve(parent) })
	return filepath.Join(realParent, name), err
}

// Linked is the folder of a skill that is being worked on, or else "".
func (s *Sources) Linked(source origin.Source) string {
	dir := s.Folder(source)
	if dir == "" || !slices.ContainsFunc(s.Workspace, func(root string) bool { return fsx.Within(root, dir) }) {
		return ""
	}
	return dir
}

// ForgetFolders frees the listings of sources on disk, which are large where
// there are many skills. One that is needed again is read again.
func (s *Sources) ForgetFolders() {
	s.snapshots.forget(func(key snapshotKey) bool { return key.IsFolder() })
}
