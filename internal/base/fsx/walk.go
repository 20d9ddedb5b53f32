package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Walk calls visit for everything beneath root, in order of name, with its
// slash-separated path from root. A folder is entered if enter accepts its name,
// and visited otherwise. Links are not followed, and files that vanish are skipped.
func Walk(root string, enter func(name string) bool, visit func(path string, stamp Stamp)) error {
	return walk(root, enter, visit)
}

// walkByPath is [Walk] on any platform.
func walkByPath(root, prefix string, enter func(string) bool, visit func(string, Stamp)) error {
	entries, err := os.ReadDir(filepath.Join(root, prefix))
	if err != nil {
		return err
	}

	for _, entry := range entries {
		err := visitEntry(root, prefix+entry.Name(), entry, enter, visit)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	return nil
}

func visitEntry(root, path string, entry fs.DirEntry, enter func(string) bool, visit func(string, Stamp)) error {
	if entry.IsDir() && enter(entry.Name()) {
		return walkByPath(root, path+"/", enter, visit)
	}

	info, err := entry.Info()
	if err != nil {
		return err
	}
	visit(path, StampOf(info))
	return nil
}
