package edits

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// Save writes files that hold a user's work into the new folder dir, and
// flushes them to disk. A file that is private in the folder like stays private.
func Save(dir string, files []skill.File, like string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}

	for _, file := range files {
		name, err := filepath.Localize(file.Path)
		if err != nil {
			return &fs.PathError{Op: "save", Path: file.Path, Err: err}
		}

		mode := fs.FileMode(0o644)
		if file.Exec {
			mode = 0o755
		}

		original, err := os.Lstat(filepath.Join(like, name))
		if err == nil && original.Mode()&0o077 == 0 {
			mode &= 0o700
		}

		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := fsx.Create(path, file.Data, mode, true); err != nil {
			return err
		}
	}

	return fsx.SyncDir(dir)
}
