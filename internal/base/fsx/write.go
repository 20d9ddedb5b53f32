// Package fsx holds the file operations that several packages need to get
// right: atomic writes, bounded reads, containment and change detection.
package fsx

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".tmp-"

// WriteFile replaces path in one step and flushes it to disk, creating its
// folder if needed. An existing file keeps its permissions; a link at path is
// replaced, not followed.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	if err := replace(anywhere{}, path, data, perm, true); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// WriteCache is [WriteFile] without the flush, for data that can be rebuilt.
func WriteCache(path string, data []byte) error { return replace(anywhere{}, path, data, 0o644, false) }

// replace writes a temporary file beside path, and renames it into place.
func replace(dir folder, path string, data []byte, perm fs.FileMode, flush bool) (err error) {
	if err := dir.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}

	temp := filepath.Join(filepath.Dir(path), TempPrefix+rand.Text())
	defer func() {
		if err != nil {
			_ = dir.Remove(temp)
		}
	}()

	if err := create(dir, temp, data, perm, flush); err != nil {
		return err
	}

	if old, err := dir.Lstat(path); err == nil && old.Mode().IsRegular() {
		if err := dir.Chmod(temp, old.Mode().Perm()); err != nil {
			return err
		}
	}
	return dir.Rename(temp, path)
}

// Create writes a file that must not exist yet, so it never follows a link.
func Create(path string, data []byte, perm fs.FileMode, flush bool) error {
	return create(anywhere{}, path, data, perm, flush)
}

func create(dir folder, path string, data []byte, perm fs.FileMode, flush bool) error {
	file, err := dir.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openHint, perm)
	if err != nil {
		return err
	}

	_, err = file.Write(data)
	if err == nil && flush {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// SyncDir makes the renames in a folder durable.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" { // folders cannot be flushed there
		return nil
	}

	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
