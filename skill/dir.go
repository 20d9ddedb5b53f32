package skill

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// OpenDir lists a folder on disk as a tree.
func OpenDir(dir string) (*Tree, error) {
	root, err := fsx.Resolve(dir)
	if err != nil {
		return nil, err
	}

	if info, err := os.Stat(root); err != nil {
		return nil, fault.New(fault.NotFound, "there is no folder %s", dir).
			WithHint("check the path; a folder that shelf.toml names must be committed too")
	} else if !info.IsDir() {
		return nil, fault.New(fault.NotFound, "%s is not a folder", dir).
			WithHint("name the skill's folder, such as %s", text.ShellWord(filepath.Dir(dir)))
	}

	var entries []Entry
	var folders []string
	err = filepath.WalkDir(root, func(name string, found fs.DirEntry, err error) error {
		if err != nil || name == root {
			return err
		}

		if found.IsDir() && !fsx.Litter(found.Name()) {
			rel, err := filepath.Rel(root, name)
			folders = append(folders, filepath.ToSlash(rel))
			return err
		}

		entry, err := diskEntry(root, name, found)
		entries = append(entries, entry)
		if err == nil && found.IsDir() {
			return fs.SkipDir
		}
		return err
	})

	if err != nil {
		return nil, err
	}

	tree, err := NewTree(filepath.Base(root), entries)
	if err != nil {
		return nil, err
	}

	for _, folder := range folders {
		tree.addFolder(folder)
	}

	tree.checkout = newCheckout(root, entries)
	tree.noModes = runtime.GOOS == "windows"
	return tree, nil
}

func diskEntry(root, name string, found fs.DirEntry) (Entry, error) {
	rel, err := filepath.Rel(root, name)
	if err != nil {
		return Entry{}, err
	}

	entry := Entry{Path: filepath.ToSlash(rel)}
	switch {
	case found.Type().IsRegular():
		info, err := found.Info()
		if err != nil {
			return Entry{}, err
		}
		entry.Size, entry.Exec = info.Size(), info.Mode()&0o100 != 0
		entry.Read = func() ([]byte, error) { return fsx.ReadFile(name, MaxSize) }
	case found.Type()&fs.ModeSymlink != 0:
		target, err := os.Readlink(name)
		if err != nil {
			return Entry{}, err
		}
		if filepath.IsAbs(target) {
			target = relativeIfInside(root, name, target)
		}
		entry.Link = filepath.ToSlash(target)
	}

	return entry, nil
}

func relativeIfInside(root, link, target string) string {
	if resolved, err := filepath.EvalSymlinks(target); err == nil && fsx.Within(root, resolved) {
		if rel, err := filepath.Rel(filepath.Dir(link), resolved); err == nil {
			return rel
		}
	}
	return target
}
