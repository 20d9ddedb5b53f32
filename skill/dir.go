package skill

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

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

	top := &node{Entry: Entry{Path: "."}}
	l := lister{root: root}
	l.group.SetLimit(runtime.GOMAXPROCS(0))
	l.group.Go(func() error { return l.list(top) })
	if err := l.group.Wait(); err != nil {
		return nil, err
	}

	return &Tree{name: filepath.Base(root), root: top, checkout: newCheckout(root, top), noModes: runtime.GOOS == "windows"}, nil
}

// A lister reads the folders beneath root, several at once.
type lister struct {
	root  string
	group errgroup.Group
}

func (l *lister) onDisk(name string) string { return filepath.Join(l.root, filepath.FromSlash(name)) }

// list gives a folder its children, and they theirs.
func (l *lister) list(folder *node) error {
	entries, err := os.ReadDir(l.onDisk(folder.Path))
	if err != nil {
		return err
	}

	folder.children = make(map[string]*node, len(entries))
	for _, found := range entries {
		child := &node{Entry: Entry{Path: path.Join(folder.Path, found.Name())}}
		folder.children[found.Name()] = child

		switch {
		case fsx.Litter(found.Name()): // kept only to be named
		case found.IsDir():
			err = l.descend(child)
		case found.Type().IsRegular():
			err = l.describeFile(child, found)
		case found.Type()&fs.ModeSymlink != 0:
			err = l.describeLink(child)
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// descend lists a folder on a free processor, or else on this one.
func (l *lister) descend(folder *node) error {
	if l.group.TryGo(func() error { return l.list(folder) }) {
		return nil
	}
	return l.list(folder)
}

func (l *lister) describeFile(file *node, found fs.DirEntry) error {
	info, err := found.Info()
	if err != nil {
		return err
	}

	file.Size, file.Exec = info.Size(), info.Mode()&0o100 != 0
	file.Read = func() ([]byte, error) { return fsx.ReadFile(l.onDisk(file.Path), MaxSize) }
	return nil
}

func (l *lister) describeLink(link *node) error {
	name := l.onDisk(link.Path)
	target, err := os.Readlink(name)
	if err != nil {
		return err
	}

	if filepath.IsAbs(target) {
		target = relativeIfInside(l.root, name, target)
	}
	link.Link = filepath.ToSlash(target)
	return nil
}

func relativeIfInside(root, link, target string) string {
	if resolved, err := filepath.EvalSymlinks(target); err == nil && fsx.Within(root, resolved) {
		if rel, err := filepath.Rel(filepath.Dir(link), resolved); err == nil {
			return rel
		}
	}
	return target
}
