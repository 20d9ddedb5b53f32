// Package resolver manages a project's skills: its manifest, its lock and the
// folders that they are installed to.
//
// Start with [Open]. [Project.Add], [Project.Install], [Project.Update] and
// [Project.Remove] are each one transaction: it happens wholly or not at all,
// and if the process dies, the next call finishes it. None touches a folder that
// shelf did not make, loses an edit or runs anything from a skill. Any number of
// processes may call them at once.
//
// Errors have the methods Code() string and Hint() string where shelf can explain them.
package resolver

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Options say which project to open, and how it reaches the outside.
type Options struct {
	// Dir is where relative sources start. The project is the nearest folder
	// from there upward with a shelf.toml, else the git root, else Dir itself.
	// The search ends below the home folder, which is never a project: there
	// nothing is locked, and only a Global change is allowed.
	Dir      string
	Global   bool   // the user's own skills, in place of a project's
	Registry string // where bare names live, ahead of the manifest's
	Network  registry.Options
	// Progress may be called from several goroutines. A total of 0 is a wait of unknown length.
	Progress func(label string, done, total int)
}

// A Project is a folder with skills, or a user's home folder.
type Project struct {
	opts   Options
	dirs   home.Dirs
	root   string
	config string // holds the manifest and the lock
	inHome bool   // root is the home folder, and Global is not set
}

// Open finds a project, which need not have used shelf before.
func Open(opts Options) (*Project, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}
	if opts.Dir, err = fsx.Resolve(opts.Dir); err != nil {
		return nil, err
	}
	if opts.Progress == nil {
		opts.Progress = func(string, int, int) {}
	}

	p := &Project{opts: opts, dirs: dirs}
	if !opts.Global {
		p.setRoot(findRoot(opts.Dir, dirs))
		return p, nil
	}

	if dirs.User == "" {
		return nil, fault.New(fault.NoHome, "--global needs a home folder").WithHint("set HOME")
	}
	if p.config, err = fsx.Resolve(dirs.Config); err != nil {
		return nil, err
	}

	p.root, err = fsx.Resolve(dirs.User)
	return p, err
}

func (p *Project) setRoot(dir string) {
	p.root, p.config = dir, dir
	p.inHome = p.dirs.IsHome(dir)
}

// findRoot is the rule that [Options.Dir] describes.
func findRoot(start string, dirs home.Dirs) string {
	gitRoot := ""
	for dir := start; !dirs.IsHome(dir); dir = filepath.Dir(dir) {
		if fsx.Exists(filepath.Join(dir, manifest.FileName)) && !isSetFolder(dir) {
			return dir
		}
		if gitRoot == "" && fsx.Exists(filepath.Join(dir, ".git")) {
			gitRoot = dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}

	return cmp.Or(gitRoot, start)
}

// refuseHome fails where the home folder would be taken for a project.
func (p *Project) refuseHome() error {
	if !p.inHome {
		return nil
	}
	return p.dirs.RefuseHome(p.root)
}

// Root is the project's folder: absolute, with its links resolved.
func (p *Project) Root() string { return p.root }

// Registry is where bare names live, as host/namespace or an absolute folder:
// the one in [Options], else the manifest's, that of a project above,
// SHELF_REGISTRY or the user's own.
func (p *Project) Registry() (string, error) {
	m := &manifest.Manifest{}
	if p.opts.Registry == "" {
		var err error
		if m, _, err = p.readManifest(); err != nil {
			return "", err
		}
	}

	location, err := p.chosenRegistry(m)
	if err != nil {
		return "", err
	}
	return p.sources(nil, false).Address(location), nil
}

// chosenRegistry is spelled as a manifest would record it.
func (p *Project) chosenRegistry(m *manifest.Manifest) (string, error) {
	if p.opts.Registry != "" {
		return p.typedRegistry(p.opts.Registry)
	}
	return p.defaultRegistry(m)
}

func (p *Project) defaultRegistry(m *manifest.Manifest) (string, error) {
	if m.Registry != "" {
		return m.Registry, nil
	}

	inherited, err := p.inheritedRegistry()
	if inherited != "" || err != nil {
		return inherited, err
	}
	return p.typedRegistry(cmp.Or(os.Getenv("SHELF_REGISTRY"), origin.Personal))
}

func (p *Project) typedRegistry(typed string) (string, error) {
	location, err := origin.Registry(typed)
	if err != nil {
		return "", fault.Usage("%w", err)
	}
	if origin.IsPath(location) {
		location = p.fromRoot(location)
	}
	return location, nil
}

// fromRoot respells a path that was typed in Dir, so that it holds from the root.
func (p *Project) fromRoot(typed string) string {
	if p.opts.Global {
		return p.fromHome(typed)
	}
	if typed[0] != '.' {
		return typed
	}

	path := filepath.Join(p.opts.Dir, typed)
	if rel, err := filepath.Rel(p.root, path); err == nil {
		path = rel
	}
	return origin.CleanPath(path)
}

// fromHome spells a path for the global manifest: as ~/… if it is in the home
// folder, so that it holds on another machine, and else in full.
func (p *Project) fromHome(typed string) string {
	path := typed
	if typed[0] == '.' {
		path = filepath.Join(p.opts.Dir, typed)
	}

	for _, userHome := range []string{p.dirs.User, p.root} { // they differ if HOME is a link
		if rel, err := filepath.Rel(userHome, path); err == nil && filepath.IsLocal(rel) {
			return origin.CleanPath("~/" + rel)
		}
	}
	return origin.CleanPath(path)
}

// sources links what is in the project. In a home folder that would be
// everything, so there it links only what is in agentDirs already.
func (p *Project) sources(agentDirs []string, offline bool) *source.Sources {
	config := source.Config{Root: p.root, Workspace: []string{p.root}, Dirs: p.dirs, Network: p.opts.Network, Offline: offline}
	if p.opts.Global {
		config.Workspace = agentDirs
	}
	return source.New(config)
}
