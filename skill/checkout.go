package skill

import (
	"context"
	"path"
	"path/filepath"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A checkout answers which files of a tree on disk git ignores, and which are
// submodules. git runs on first use, once for each repository, and never outside one.
type checkout struct {
	root         string
	repositories map[string]bool // the tree's folders that hold a .git
	views        *gitViews

	// For the repository around the tree: the folder to ask git in, or "" if
	// there is none, and the path from there to the tree.
	outer, fromOuter string
}

func newCheckout(root string, top *node) *checkout {
	c := &checkout{root: root, repositories: map[string]bool{}, views: &gitViews{}}
	c.findRepositories(top)

	// Running git in the tree itself spares it a scan of the rest of a large repository.
	if repositoryAround(root) != "" {
		c.outer = root
	}
	return c
}

func (c *checkout) findRepositories(folder *node) {
	if folder.children[".git"] != nil {
		c.repositories[folder.Path] = true
	}

	for _, child := range folder.children {
		c.findRepositories(child)
	}
}

// share asks about the whole repository, so that the answer serves other trees too.
func (c *checkout) share(views *gitViews) error {
	c.views = views
	if c.outer == "" {
		return nil
	}

	c.outer = repositoryAround(c.root)
	fromOuter, err := filepath.Rel(c.outer, c.root)
	c.fromOuter = filepath.ToSlash(fromOuter)
	return err
}

// locate returns git's view of a path in the tree, and the path within that
// view. The view is nil if no repository holds the path.
func (c *checkout) locate(name string) (*gitView, string, error) {
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		if !c.repositories[folder] {
			continue
		}

		view, err := c.views.of(filepath.Join(c.root, filepath.FromSlash(folder)))
		if folder != "." {
			name = name[len(folder)+1:]
		}
		return view, fold(name), err
	}

	if c.outer == "" {
		return nil, "", nil
	}

	view, err := c.views.of(c.outer)
	return view, fold(path.Join(c.fromOuter, name)), err
}

// ignores reports whether git ignores a file, or all that a folder holds.
func (c *checkout) ignores(name string) (bool, error) {
	view, name, err := c.locate(name)
	if view == nil {
		return false, err
	}
	return !view.includes(name), nil
}

// ignoresWhole is ignores for a skill's folder, which is judged by its own
// repository if it is one.
func (c *checkout) ignoresWhole(folder string) (bool, error) {
	view, document, err := c.locate(path.Join(folder, FileName))
	if view == nil {
		return false, err
	}
	return !view.includes(path.Dir(document)), nil
}

func (c *checkout) isSubmodule(name string) (bool, error) {
	view, name, err := c.locate(name)
	return view != nil && view.submodules[name], err
}

// repositoryAround returns the top folder of the repository that holds dir, or "".
func repositoryAround(dir string) string {
	for !fsx.Exists(filepath.Join(dir, ".git")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

// A gitView holds folded paths, since git and the disk may spell one differently.
type gitView struct {
	seen       map[string]bool // the files that are not ignored, and the folders above them
	submodules map[string]bool
}

func (v *gitView) includes(name string) bool {
	if v.seen[name] {
		return true
	}

	// git says nothing of files that were copied into a submodule's folder.
	for ; name != "."; name = path.Dir(name) {
		if v.submodules[name] {
			return true
		}
	}
	return false
}

// gitViews remembers git's answer for each folder.
type gitViews struct {
	byFolder sync.Map // string to func() (*gitView, error)
}

func (g *gitViews) of(dir string) (*gitView, error) {
	stored, ok := g.byFolder.Load(dir)
	if !ok {
		stored, _ = g.byFolder.LoadOrStore(dir, sync.OnceValues(func() (*gitView, error) { return askGit(dir) }))
	}

	ask, _ := stored.(func() (*gitView, error))
	return ask()
}

func askGit(dir string) (*gitView, error) {
	listing, err := gitx.List(context.Background(), dir)
	if err != nil {
		return nil, fault.New(fault.Git, "cannot tell which files git ignores in %s: %w", dir, err).
			WithHint("install git, and see that this works: git -C %s status", text.ShellWord(dir))
	}
	if listing == nil {
		return nil, nil
	}

	view := &gitView{seen: map[string]bool{}, submodules: map[string]bool{}}
	for _, file := range listing.Files {
		for name := fold(file); !view.seen[name]; name = path.Dir(name) {
			view.seen[name] = true
		}
	}

	for _, submodule := range listing.Submodules {
		view.submodules[fold(submodule)] = true
	}
	return view, nil
}
