package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const maxClaudeJSONBytes = 16 << 20

// claudeSettings shape Claude Code's listing. Each is zero when unset.
type claudeSettings struct {
	BudgetFraction float64           `json:"skillListingBudgetFraction"`
	MaxDescription int               `json:"skillListingMaxDescChars"`
	Overrides      map[string]string `json:"skillOverrides"`
}

type claudeSettingsFile struct {
	claudeSettings
	EnabledPlugins map[string]bool `json:"enabledPlugins"` // by plugin@marketplace
	AutoMemory     *bool           `json:"autoMemoryEnabled"`
}

func readClaudeSettings(root, home string) claudeSettings {
	settings := mergeClaudeSettings(root, home).claudeSettings
	settings.BudgetFraction, settings.MaxDescription = max(0, settings.BudgetFraction), max(0, settings.MaxDescription)
	return settings
}

// mergeClaudeSettings lays the project's settings over the user's, and the local ones over both.
func mergeClaudeSettings(root, home string) (merged claudeSettingsFile) {
	readClaudeJSON(agentHomePath("claude-code", home, ".claude/settings.json"), &merged)
	readClaudeJSON(filepath.Join(root, ".claude", "settings.json"), &merged)
	readClaudeJSON(filepath.Join(root, ".claude", "settings.local.json"), &merged)
	return merged
}

// readClaudeJSON sets what the file sets. A missing or malformed one sets nothing.
func readClaudeJSON(path string, into any) {
	if data, err := fsx.ReadFile(path, maxClaudeJSONBytes); err == nil {
		_ = json.Unmarshal([]byte(text.Decode(data)), into)
	}
}

// oneOrMany is a JSON list that may be written as its only item.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}

	_ = json.Unmarshal(data, (*[]T)(list)) // an error would drop the rest of the file
	return nil
}

// A pluginSkill is a folder that holds a SKILL.md.
type pluginSkill struct{ plugin, dir string }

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

// findPluginSkills lists the skills of the Claude Code plugins that are
// installed and enabled for the project.
func findPluginSkills(root, home string) []pluginSkill {
	var installed struct {
		Plugins map[string]oneOrMany[pluginInstall] `json:"plugins"`
	}
	readClaudeJSON(agentHomePath("claude-code", home, ".claude/plugins/installed_plugins.json"), &installed)
	enabled := mergeClaudeSettings(root, home).EnabledPlugins
	var found []pluginSkill
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		dir := installFor(root, installed.Plugins[id])
		if !enabled[id] || dir == "" {
			continue
		}

		name, marketplace, _ := strings.Cut(id, "@")
		var own pluginManifest
		readClaudeJSON(filepath.Join(dir, ".claude-plugin", "plugin.json"), &own)
		for _, folder := range pluginSkillDirs(dir, own, marketplaceEntry(home, marketplace, name)) {
			found = append(found, pluginSkill{cmp.Or(own.Name, name), folder})
		}
	}

	return found
}

// installFor prefers the project's own install to the user's.
func installFor(root string, installs []pluginInstall) (dir string) {
	for _, install := range installs {
		if install.Project == "" {
			dir = install.Path
		} else if realPath(install.Project) == realPath(root) {
			return install.Path
		}
	}
	return dir
}

func marketplaceEntry(home, marketplace, plugin string) pluginManifest {
	var known map[string]struct {
		Dir string `json:"installLocation"`
	}
	readClaudeJSON(agentHomePath("claude-code", home, ".claude/plugins/known_marketplaces.json"), &known)
	dir := cmp.Or(known[marketplace].Dir, agentHomePath("claude-code", home, ".claude/plugins/marketplaces/"+marketplace))
	var catalog struct {
		Plugins []pluginManifest `json:"plugins"`
	}
	readClaudeJSON(filepath.Join(dir, ".claude-plugin", "marketplace.json"), &catalog)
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
	if source := string(entry.Source); len(entry.Skills) == 0 || (source != `"./"` && source != `"."`) {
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

func holdsSkillFile(dir string) bool { return fsx.Exists(filepath.Join(dir, skill.FileName)) }
