// Package marketplace reads a Claude Code plugin marketplace.
//
// [Read] lists its plugins, and [Plugin.Skills] says which skills are a plugin's.
// A marketplace is untrusted: no path leads out of its tree, and nothing here
// fetches or runs anything.
package marketplace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

const marketplaceFile, pluginFile = ".claude-plugin/marketplace.json", ".claude-plugin/plugin.json"

// Files is a tree, read as by skill.Tree.
type Files interface {
	ReadFile(name string) (data []byte, ok bool, err error)
	Files(name string) []string
}

// A Plugin is a folder in the marketplace's tree, or in another repository.
type Plugin struct {
	Name        string
	Description string
	Repository  origin.Source // zero if it is in the marketplace's own tree
	Track       origin.Track
	Dir         string // in its tree; "." for the root
	Refused     error  // why its source is not followed

	listed     paths
	parts      parts
	entryAlone bool // plugin.json has no say
	atTop      bool // it shares its folder with the marketplace
}

type entry struct {
	Name, Description string
	Source            json.RawMessage
	Skills            paths
	Strict            *bool
	parts
}

// paths are written as one string or a list.
type paths []string

func (p *paths) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(p))
}

func readJSON[T any](files Files, name string) (value T, err error) {
	data, ok, err := files.ReadFile(name)
	if ok && err == nil {
		err = json.Unmarshal([]byte(text.Decode(data)), &value)
	}
	if err != nil {
		return value, fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return value, nil
}

// Read lists the plugins of the marketplace in the tree's folder dir, if there is one.
// A folder that is itself a plugin gives that one.
func Read(files Files, dir string) ([]Plugin, error) {
	market, err := readJSON[struct {
		Metadata struct{ PluginRoot string }
		Plugins  []json.RawMessage
	}](files, path.Join(dir, marketplaceFile))

	if err != nil {
		return nil, err
	}

	if len(market.Plugins) == 0 {
		return readLone(files, dir)
	}

	plugins := make([]Plugin, len(market.Plugins))
	for i, written := range market.Plugins {
		var e entry
		err := json.Unmarshal(written, &e) // one odd entry does not spoil the others
		p := Plugin{Name: cmp.Or(e.Name, "(unnamed)"), Description: e.Description, listed: e.Skills, parts: e.parts, entryAlone: e.Strict != nil && !*e.Strict}
		p.Refused = err
		if err == nil {
			p.Refused = p.locate(e.Source, dir, market.Metadata.PluginRoot)
		}

		plugins[i] = p
	}

	return plugins, nil
}

func readLone(files Files, dir string) ([]Plugin, error) {
	own, err := readJSON[*struct{ Name string }](files, path.Join(dir, pluginFile))
	if own == nil || err != nil {
		return nil, err
	}
	return []Plugin{{Name: cmp.Or(own.Name, "(unnamed)"), Dir: path.Clean(dir)}}, nil
}

// Encloses reports whether dir is in a folder that the plugin has to itself.
func (p Plugin) Encloses(dir string) bool {
	return !p.atTop && (p.Dir == "." || strings.HasPrefix(dir+"/", p.Dir+"/"))
}

func (p *Plugin) locate(written json.RawMessage, top, pluginRoot string) (err error) {
	var relative string
	if json.Unmarshal(written, &relative) == nil {
		if relative != "." && !strings.HasPrefix(relative, "./") && !path.IsAbs(relative) {
			relative = path.Join(pluginRoot, relative)
		}

		p.Dir, err = beneath(top, relative)
		p.atTop = p.Dir == path.Clean(top)
		return err
	}

	var from struct{ Source, Repo, URL, Path, Ref, SHA string }
	if json.Unmarshal(written, &from) != nil {
		return errors.New("it has no source")
	}
	if from.Source != "github" && from.Source != "url" && from.Source != "git-subdir" {
		return fmt.Errorf("its source is of the kind %q, which shelf does not follow", from.Source)
	}

	location := cmp.Or(from.Repo, from.URL)
	typed, err := origin.Parse(location)
	if err != nil || !typed.Traits().VersionTags { // the entry is a repository, however it is spelled
		if typed, err = origin.Parse("git+" + location); err != nil {
			return err
		}
	}

	p.Repository, p.Track = typed.Tree(), origin.Track{Ref: cmp.Or(from.SHA, from.Ref, typed.Ref)}
	p.Dir, err = beneath(".", from.Path)
	return cmp.Or(err, p.Track.Check())
}

// linksTo reports whether place is another way to the skill in dir, as when
// plugins share a skill through links.
func linksTo(files Files, place, dir string) bool {
	linked, ok, err := files.ReadFile(path.Join(place, skill.FileName))
	if !ok || err != nil {
		return false
	}

	document, _, _ := files.ReadFile(path.Join(dir, skill.FileName))
	return bytes.Equal(linked, document)
}

func beneath(dir, relative string) (string, error) {
	if !fs.ValidPath(path.Clean(relative)) {
		return "", fmt.Errorf("the path %q leads outside", relative)
	}
	return path.Join(dir, path.Clean(relative)), nil
}

// Skills picks the plugin's skills from those of its tree, all given by folder.
func (p Plugin) Skills(files Files, all []string) ([]string, error) {
	listed := p.listed
	var err error
	if !p.entryAlone {
		var own struct{ Skills paths }
		own, err = readJSON[struct{ Skills paths }](files, path.Join(p.Dir, pluginFile))
		listed = slices.Concat(listed, own.Skills)
	}

	var roots []string
	for _, relative := range listed {
		root, outside := beneath(p.Dir, relative)
		err = cmp.Or(err, outside)
		if outside == nil {
			roots = append(roots, root)
		}
	}

	if !p.atTop || len(roots) == 0 || slices.Contains(roots, p.Dir) {
		roots = append(roots, path.Join(p.Dir, "skills"))
	}

	var held []string
	isSkill := map[string]bool{}
	for _, dir := range all {
		isSkill[dir] = true
	}

	for _, root := range roots {
		if isSkill[root] {
			held = append(held, root)
			continue
		}
		for _, dir := range all {
			place := path.Join(root, path.Base(dir))
			linked := !isSkill[place] && linksTo(files, place, dir)
			if place == dir || linked {
				held = append(held, dir)
				isSkill[place] = true
			}
		}
	}

	if len(held) == 0 && len(listed) == 0 && slices.Contains(all, p.Dir) {
		held = append(held, p.Dir)
	}
	return held, err
}
