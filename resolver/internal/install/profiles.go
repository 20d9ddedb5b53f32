package install

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// In a home folder, the environment chooses an agent's folder and which
// manifest is read, while the installed skills and the state are shared. The
// state therefore says on whose behalf each thing was installed, and only a
// change to that manifest removes it.

// A profile says why a mirror in the home folder is there.
type profile struct {
	Agent  string `json:"agent"`  // as the manifest names it
	Config string `json:"config"` // the folder of that manifest
}

// unknownConfig owns what was installed before the state named a manifest.
const unknownConfig = "unknown"

// allMirrors lists the layout's mirrors, and then those that it had before.
func (p *Plan) allMirrors() []Mirror {
	const maxMirrors = 64

	mirrors := slices.Clone(p.Layout.Mirrors)
	for _, recorded := range p.state.Mirrors[:min(len(p.state.Mirrors), maxMirrors)] {
		dir := recorded
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(p.Layout.Root, dir)
		}
		if p.Layout.mirrors(dir) {
			continue
		}

		dir, err := p.Layout.Resolve(dir)
		known := slices.ContainsFunc(mirrors, func(m Mirror) bool { return m.Dir == dir })
		if err != nil || known || fsx.Within(p.Layout.Listed, dir) || fsx.Within(p.Layout.Local, dir) {
			continue
		}

		mirrors = append(mirrors, Mirror{Dir: dir, elsewhere: p.otherProfile(recorded)})
	}

	return mirrors
}

// otherProfile returns the profile of a former mirror that another environment still uses, or else nil.
func (p *Plan) otherProfile(dir string) *profile {
	if !p.Layout.User {
		return nil
	}

	found, ok := p.state.Profiles[dir]
	if !ok {
		found = p.inferProfile(dir)
	}

	dropped := found.Config == p.Config && !slices.Contains(p.Layout.agents, found.Agent)
	if dropped {
		return nil
	}
	return &found
}

// inferProfile is for a state that names no agents. A folder that is no agent's
// usual one is taken for one that the environment moved.
func (p *Plan) inferProfile(dir string) profile {
	inferred := profile{Config: p.formerConfig()}
	for _, known := range agent.All() {
		if known.LinkDir(p.Layout.Root, true) == "" {
			continue
		}

		if known.User[0] == dir {
			return profile{Agent: known.ID, Config: inferred.Config}
		}
		if known.ConfigEnv != "" && slices.Contains(p.Layout.agents, known.ID) {
			inferred.Agent = known.ID
		}
	}

	return inferred
}

// formerConfig is the owner of whatever the state gives none: this manifest, if
// its lock has any of the skills that are installed.
func (p *Plan) formerConfig() string {
	for recorded := range p.state.Paths {
		name := path.Base(recorded)
		_, wasLocked := p.Old[name]
		if wasLocked && name != p.Builtin {
			return p.Config
		}
	}
	return unknownConfig
}

// owners gives each installed skill of a home folder the manifest that it belongs to.
func (p *Plan) owners() map[string]string {
	if !p.Layout.User {
		return nil
	}

	owners, former := map[string]string{}, p.formerConfig()
	for recorded := range p.state.Paths {
		name := path.Base(recorded)
		owner, ok := p.state.Owners[name]
		if !ok {
			owner = former
		}

		if owner != p.Config && !p.Asked[name] {
			owners[name] = owner
		}
	}

	for name := range p.Want {
		owners[name] = p.Config
	}
	return owners
}

// skips reports whether a name is left exactly as it is found.
func (p *Plan) skips(name string) bool {
	owner, ok := p.nextOwners[name]
	ownedElsewhere := ok && owner != p.Config
	notChosen := p.Only != nil && !p.Only[name]
	return ownedElsewhere || notChosen || p.Skip[name]
}

// recordMirrors puts into next the mirrors that stay in use, here or in another environment.
func (p *Plan) recordMirrors(next *state) {
	next.Profiles = map[string]profile{}
	for _, mirror := range p.mirrors {
		dir := p.Layout.Rel(mirror.Dir)
		switch {
		case mirror.elsewhere != nil:
			next.Profiles[dir] = *mirror.elsewhere
		case !p.Layout.mirrors(mirror.Dir):
			continue
		case p.Layout.User:
			next.Profiles[dir] = profile{Agent: mirror.agent, Config: p.Config}
		}
		next.Mirrors = append(next.Mirrors, dir)
	}
}
