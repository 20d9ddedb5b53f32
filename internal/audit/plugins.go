package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/text"
)

type pluginSkill struct{ plugin, dir string }

type claudeSettings struct {
	BudgetFraction float64           `json:"skillListingBudgetFraction"`
	MaxDescription int               `json:"skillListingMaxDescChars"`
	Overrides      map[string]string `json:"skillOverrides"`
	Plugins        map[string]bool   `json:"enabledPlugins"`
}

func claudeHome(home, path string) string {
	claude, _ := agent.Find("claude-code")
	return claude.InHome(home, ".claude/"+path)
}

// readJSON leaves into alone where the agent could not read the file either.
func readJSON[T any](path string, into *T) {
	if data, err := fsx.ReadFile(path, 4<<20); err == nil {
		_ = json.Unmarshal([]byte(text.Decode(data)), into)
	}
}

func readClaudeSettings(root, home string) (settings claudeSettings) {
	if home != "" {
		readJSON(claudeHome(home, "settings.json"), &settings)
	}
	readJSON(filepath.Join(root, ".claude", "settings.json"), &settings)
	readJSON(filepath.Join(root, ".claude", "settings.local.json"), &settings)
	return settings
}

// findPluginSkills lists the skills of Claude Code's plugins that are enabled here.
func findPluginSkills(root, home string) (found []pluginSkill) {
	if home == "" {
		return nil
	}
	var installed struct {
		Plugins map[string][]struct{ InstallPath, ProjectPath string }
	}
	readJSON(claudeHome(home, "plugins/installed_plugins.json"), &installed)
	enabled := readClaudeSettings(root, home).Plugins
	for _, id := range slices.Sorted(maps.Keys(installed.Plugins)) {
		for _, install := range installed.Plugins[id] {
			if !enabled[id] || cmp.Or(install.ProjectPath, root) != root {
				continue
			}
			name, _, _ := strings.Cut(id, "@")
			folders, _ := os.ReadDir(filepath.Join(install.InstallPath, "skills")) // it may have none
			for _, folder := range folders {
				found = append(found, pluginSkill{name, filepath.Join(install.InstallPath, "skills", folder.Name())})
			}
			break
		}
	}
	return found
}
