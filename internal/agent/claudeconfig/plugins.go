package claudeconfig

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// oneOrMany is a JSON list that may be written as its only item.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}

	_ = json.Unmarshal(data, (*[]T)(list)) // an error would drop the rest of the file
	return nil
}

// A PluginSkill is a folder that holds a SKILL.md.
type PluginSkill struct{ Plugin, Dir string }

type pluginInstall struct {
	Path    string `json:"installPath"`
	Project string `json:"projectPath"` // empty for the user's scope
}

// A pluginManifest is a plugin.json, or a plugin's entry in its marketplace.
type pluginManifest struct {
	Name   string            `json:"name"`
	Skills oneOrMany[string] `json:"skills"`
	Source json.RawMessage   `json:"source"`
}

// PluginSkills lists the skills of the Claude Code plugins that are
// installed and enabled for the project.
func (d Dirs) PluginSkills() []PluginSkill {
	var installed struct {
		Plugins map[string]oneOrMany[pluginInstall] `json:"plugins"`
	}
	readJSON(d.userPath("plugins/installed_plugins.json"), &installed)
	enabled := d.Settings().EnabledPlugins
	var found []PluginSkill
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		dir := installFor(d.Project, installed.Plugins[id])
		if !enabled[id] || dir == "" {
			continue
		}

		name, marketplace, _ := strings.Cut(id, "@")
		var own pluginManifest
		readJSON(filepath.Join(dir, ".claude-plugin", "plugin.json"), &own)
		for _, folder := range pluginSkillDirs(dir, own, d.marketplaceEntry(marketplace, name)) {
			found = append(found, PluginSkill{cmp.Or(own.Name, name), folder})
		}
	}

	return found
}

// installFor prefers the project's own install to the user's.
func installFor(root string, installs []pluginInstall) (dir string) {
	for _, install := range installs {
		if install.Project == "" {
			dir = install.Path
		} else if fsx.RealPath(install.Project) == fsx.RealPath(root) {
			return install.Path
		}
	}
	return dir
}

func (d Dirs) marketplaceEntry(marketplace, plugin string) pluginManifest {
	var known map[string]struct {
		Dir string `json:"installLocation"`
	}
	readJSON(d.userPath("plugins/known_marketplaces.json"), &known)
	dir := cmp.Or(known[marketplace].Dir, d.userPath("plugins/marketplaces/"+marketplace))
	var catalog struct {
		Plugins []pluginManifest `json:"plugins"`
	}
	readJSON(filepath.Join(dir, ".claude-plugin", "marketplace.json"), &catalog)
	for _, entry := range catalog.Plugins {
		if entry.Name == plugin {
			return entry
		}
	}
	return pluginManifest{}
}

func pluginSkillDirs(dir string, own, entry pluginManifest) (dirs []string) {
	paths := slices.Concat(own.Skills, entry.Skills)
	if len(paths) == 0 && !fsx.Exists(filepath.Join(dir, "skills")) && holdsSkillFile(dir) {
		return []string{dir}
	}

	// Plugins that share their marketplace's folder each take only what they list.
	source := string(entry.Source)
	sharesFolder := source == `"./"` || source == `"."`
	if len(entry.Skills) == 0 || !sharesFolder {
		paths = append(paths, "skills")
	}

	for _, path := range paths {
		if !filepath.IsLocal(path) {
			continue
		}

		path = filepath.Join(dir, path)
		if holdsSkillFile(path) {
			dirs = append(dirs, path)
			continue
		}

		children, _ := os.ReadDir(path) // most plugins have no skills
		for _, child := range children {
			if folder := filepath.Join(path, child.Name()); holdsSkillFile(folder) {
				dirs = append(dirs, folder)
			}
		}
	}

	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func holdsSkillFile(dir string) bool { return fsx.Exists(filepath.Join(dir, "SKILL.md")) }
