package locate

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// A project says which folders are its own.
type project struct {
	given string   // its folder, as the caller spelled it
	roots []string // its folder in each worktree, with links resolved
	repo  *repository

	held       map[string]bool // answers of contains
	subfolders func() []string
}

// openProject returns an error if the worktrees cannot be listed, and still a
// project that knows its own folder.
func openProject(ctx context.Context, dir string) (*project, error) {
	root := realPath(dir)
	p := &project{given: dir, roots: []string{root}, held: map[string]bool{}}
	p.subfolders = sync.OnceValue(p.listSubfolders)

	p.repo = findRepository(ctx, root)
	if p.repo == nil {
		return p, nil
	}

	tops, err := p.repo.worktrees(ctx)
	for _, top := range tops {
		p.roots = append(p.roots, filepath.Join(top, p.repo.prefix))
	}
	return p, err
}

func realPath(path string) string {
	resolved, err := fsx.Resolve(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved
}

// paths are the project's folders as an agent may have recorded them.
func (p *project) paths() []string { return append([]string{p.given}, p.roots...) }

// contains reports whether dir is in the project, in any of its worktrees.
func (p *project) contains(dir string) bool {
	if !filepath.IsAbs(dir) {
		return false
	}

	held, known := p.held[dir]
	if !known {
		resolved := withoutAgentWorktree(realPath(dir))
		held = slices.ContainsFunc(p.roots, func(root string) bool {
			return fsx.Within(root, resolved) && !p.inOtherRepository(root, resolved)
		})
		p.held[dir] = held
	}
	return held
}

// withoutAgentWorktree maps a folder in one of Claude Code's own worktrees,
// which it removes after use, to the same folder of the checkout.
func withoutAgentWorktree(dir string) string {
	checkout, rest, found := strings.Cut(filepath.ToSlash(dir), "/.claude/worktrees/")
	if !found || fsx.Exists(dir) {
		return dir
	}

	_, inside, _ := strings.Cut(rest, "/")
	return filepath.Join(filepath.FromSlash(checkout), filepath.FromSlash(inside))
}

// inOtherRepository reports whether dir is in a clone that merely lies beneath
// root. The project's own worktrees and submodules are not such clones.
func (p *project) inOtherRepository(root, dir string) bool {
	for ; len(dir) > len(root); dir = filepath.Dir(dir) {
		gitDir := gitDirOf(dir)
		if gitDir != "" {
			return p.repo == nil || !fsx.Within(p.repo.common, gitDir)
		}
	}
	return false
}

// inOtherProject reports whether dir belongs to some other project, as a parent
// of this one or a scratch folder does not.
func (p *project) inOtherProject(dir string) bool {
	if !filepath.IsAbs(dir) || p.contains(dir) {
		return false
	}

	for dir = realPath(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		isParent := slices.ContainsFunc(p.roots, func(root string) bool { return fsx.Within(dir, root) })
		if isParent {
			return false
		}
		if fsx.Exists(filepath.Join(dir, ".git")) || fsx.Exists(filepath.Join(dir, "shelf.toml")) {
			return true
		}
	}
	return false
}

// listSubfolders serves agents that keep only a hash or a slug of their folder,
// which can be matched but not reversed. It includes the project's own folders.
func (p *project) listSubfolders() []string {
	const limit = 20_000 // for each worktree; the shallowest come first

	var all []string
	for _, root := range slices.Compact(p.paths()) {
		dirs := []string{root}
		for i := 0; i < len(dirs) && len(dirs) < limit; i++ {
			entries, _ := os.ReadDir(dirs[i]) // no agent worked where none can read
			for _, entry := range entries {
				if isWorkFolder(entry) {
					dirs = append(dirs, filepath.Join(dirs[i], entry.Name()))
				}
			}
		}
		all = append(all, dirs...)
	}

	return all
}

func isWorkFolder(entry fs.DirEntry) bool {
	return entry.IsDir() && !fsx.Litter(entry.Name()) && entry.Name() != "node_modules"
}
