package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

// A Layout is where a project's skills go. Its paths have no links left in
// them, and unless it is the user's own, none leads out of Root.
type Layout struct {
	Root    string
	User    bool
	Local   string // state and staging
	Listed  string
	Shelved string
	Mirrors []Mirror

	agents    []string
	nextState chan state // see [Layout.ReadStateAhead]
}

// A Mirror is the folder of an agent that does not read Listed.
type Mirror struct {
	Dir  string
	Copy bool // the agent cannot follow links

	agent     string
	elsewhere *profile // set if only another environment uses it
}

// localDir is the folder for a project's own state.
func localDir(root string, user bool) string {
	if user {
		return filepath.Join(root, ".agents", ".shelf")
	}
	return filepath.Join(root, ".shelf")
}

// NewLayout places agents, which are IDs or folders, under root.
func NewLayout(root string, user bool, agents []string, dirs home.Dirs) (*Layout, error) {
	l := &Layout{Root: root, User: user, agents: agents}
	local := localDir(root, user)
	for _, path := range []string{local, filepath.Join(local, "skills")} {
		// If these were links, shelf would hide their targets from git and delete files there.
		info, err := os.Lstat(path)
		if !user && err == nil && info.Mode().Type() != fs.ModeDir {
			return nil, fault.New(fault.UnsafePath, "%s is not a real folder", path).WithHint("delete it; shelf install makes it again")
		}
	}

	var err error
	if l.Local, err = l.Resolve(local); err != nil {
		return nil, err
	}
	if l.Listed, err = l.Resolve(filepath.Join(root, agent.Listed)); err != nil {
		return nil, err
	}

	l.Shelved = filepath.Join(l.Local, "skills")
	for _, id := range agents {
		known, ok := agent.Find(id)
		mirror := Mirror{Dir: dirs.Expand(id), Copy: known.NoLinks, agent: id}
		if ok {
			mirror.Dir = known.LinkDir(root, user)
		} else if !filepath.IsAbs(mirror.Dir) {
			mirror.Dir = filepath.Join(root, mirror.Dir)
		}

		if mirror.Dir == "" {
			continue
		}
		if mirror.Dir, err = l.Resolve(mirror.Dir); err != nil {
			return nil, err
		}
		if mirror.Dir != l.Listed && !l.mirrors(mirror.Dir) {
			l.Mirrors = append(l.Mirrors, mirror)
		}
	}

	return l, l.checkNotNested()
}

// Resolve follows the links in path, refusing those that leave a project.
func (l *Layout) Resolve(path string) (string, error) {
	if l.User {
		return fsx.Resolve(path)
	}
	return fsx.ResolveWithin(l.Root, path)
}

func (l *Layout) mirrors(dir string) bool {
	return slices.ContainsFunc(l.Mirrors, func(m Mirror) bool { return m.Dir == dir })
}

// checkNotNested refuses folders inside one another, where one skill could replace another's home.
func (l *Layout) checkNotNested() error {
	dirs := []string{l.Local, l.Listed}
	for _, mirror := range l.Mirrors {
		dirs = append(dirs, mirror.Dir)
	}

	for i, outer := range dirs {
		for j, inner := range dirs {
			if i != j && fsx.Within(outer, inner) {
				return fault.New(fault.UnsafePath, "skills cannot be installed to both %s and %s, which is inside it", outer, inner).
					WithHint("check the agents in shelf.toml, and the links among these folders")
			}
		}
	}
	return nil
}

// Home is the folder of an installed skill.
func (l *Layout) Home(name string, shelved bool) string {
	if shelved {
		return filepath.Join(l.Shelved, name)
	}
	return filepath.Join(l.Listed, name)
}

// Rel spells a path from the root, where it is beneath it.
func (l *Layout) Rel(path string) string {
	if len(path) > len(l.Root) && path[:len(l.Root)] == l.Root && os.IsPathSeparator(path[len(l.Root)]) {
		path = path[len(l.Root)+1:]
	}
	return filepath.ToSlash(path)
}

// MakeLocal creates the local folder, which ignores itself in git.
func (l *Layout) MakeLocal() error {
	ignore := filepath.Join(l.Local, ".gitignore")
	if info, err := os.Lstat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	return fsx.WriteCache(ignore, []byte("*\n"))
}
