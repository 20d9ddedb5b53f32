package resolver

import (
	"cmp"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
)

// BaseOf tells what the folder dir started as, if shelf installed it there, in a
// project or globally. It suits [registry.PublishOptions].BaseOf.
func BaseOf(dir string) (registry.Base, error) {
	dir, err := fsx.Resolve(dir)
	if err != nil {
		return registry.Base{}, err
	}

	for _, global := range []bool{false, true} {
		p, layout := installedIn(dir, global)
		if layout == nil {
			continue
		}

		hash, err := p.startedAs(layout, dir)
		if err != nil {
			return registry.Base{}, err
		}
		if hash != "" {
			return registry.Base{Hash: hash, Update: p.updateCommand(filepath.Base(dir))}, nil
		}
	}

	return registry.Base{}, nil
}

// installedIn returns a nil layout unless dir is where the project around it,
// or the global one, installs skills. A broken project must not keep the other
// folders in it from being published, so its errors count as no.
func installedIn(dir string, global bool) (*Project, *install.Layout) {
	parent := filepath.Dir(dir)
	p, err := Open(Options{Dir: parent, Global: global})
	if err != nil {
		return nil, nil
	}

	var agents []string
	if m, _, err := p.readManifest(); err == nil {
		agents = m.Agents
	}

	layout, err := install.NewLayout(p.root, global, agents, p.dirs)
	if err != nil || !layout.Holds(parent) {
		return nil, nil
	}
	return p, layout
}

// startedAs prefers the checkout's own record, since a pulled lock can be ahead of the copy.
func (p *Project) startedAs(layout *install.Layout, dir string) (string, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil {
		return "", err
	}

	locked, err := lock.Parse(file.Data)
	if err != nil {
		return "", err
	}
	return cmp.Or(layout.StartedAs(dir), locked[filepath.Base(dir)].Hash), nil
}

// updateCommand works from the current folder.
func (p *Project) updateCommand(name string) string {
	command := "shelf update " + text.ShellWord(name)
	if p.opts.Global {
		return command + " --global"
	}

	here, err := Open(Options{Dir: "."})
	if err != nil || here.root != p.root {
		return command + " -C " + text.ShellWord(p.root)
	}
	return command
}
