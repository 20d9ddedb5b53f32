package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Walk visits everything beneath root but the folders that it enters, in order
// of name, with its slash-separated path from root. enter is asked about each
// folder's name. No link beneath root is followed, and what vanishes is passed over.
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
		var info fs.FileInfo
		if path := prefix + entry.Name(); entry.IsDir() && enter(entry.Name()) {
			err = walkByPath(root, path+"/", enter, visit)
		} else if info, err = entry.Info(); err == nil {
			visit(path, StampOf(info))
		}

		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}

	return nil
}
