package resolver

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// A layer is the rules that one manifest sets. A project must meet every layer,
// so it can tighten what it inherits, but never loosen it.
type layer struct {
	from   string   // for messages: "shelf.toml", "the set backend"
	allow  []string // nil allows every source
	trust  []manifest.Trust
	budget manifest.Budget

	set    origin.Source // the set that has these rules; its allow need not cover it
	base   string        // relative globs start here; for a set, in the project that has it
	keyDir string        // key files' paths start here; "" for a set, which has no folder
	within string        // key files must be in this folder; "" lets them be anywhere
}

// layerOf is the rules of a manifest that is in the folder dir.
func layerOf(from, dir string, m *manifest.Manifest) layer {
	return layer{from: from, allow: m.Allow, trust: m.Trust, budget: m.Budget, base: dir, keyDir: dir, within: dir}
}

// rules gathers the layers that bind a project with the manifest m and the locked
// sets. Its own comes first.
func (p *Project) rules(m *manifest.Manifest, sets lock.Sets) ([]layer, error) {
	own := layerOf(manifest.FileName, p.config, m)
	if p.opts.Global {
		own.within = ""
	}

	layers := append([]layer{own}, setLayers(p.root, m, sets)...)

	outer, err := p.outerRules()
	if err != nil {
		return nil, err
	}
	layers = append(layers, outer...)

	user, err := p.userRules()
	if err != nil {
		return nil, err
	}
	return append(layers, user...), nil
}

// userRules is the allow list of the user's global manifest. Its [trust] and
// [budget] are about the user's own skills, so they bind no project.
func (p *Project) userRules() ([]layer, error) {
	if p.opts.Global || p.dirs.User == "" {
		return nil, nil
	}

	user := Project{opts: Options{Global: true}, dirs: p.dirs, root: p.dirs.User, config: p.dirs.Config}
	file, err := user.readFile(manifest.FileName)
	if err != nil {
		return nil, err
	}

	// A fault in a manifest that restricts nothing must not stop every project.
	if !strings.Contains(text.Decode(file.Data), "allow") {
		return nil, nil
	}

	m, err := manifest.Parse(file.Data)
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", user.config, err)
	}
	return []layer{{from: filepath.Join(user.config, manifest.FileName), allow: m.Allow, base: user.root}}, nil
}
