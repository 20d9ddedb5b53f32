package claudeconfig

import (
	"path/filepath"
	"strings"
)

type hookSettings struct {
	Disabled *bool `json:"disableAllHooks"`
	Hooks    map[string][]struct {
		Hooks []struct {
			Command string `json:"command"`
		} `json:"hooks"`
	} `json:"hooks"`
}

// RunsOn reports whether the settings make Claude Code run a command on an
// event, such as SessionStart. Unlike other settings, the files' hooks add up.
func (d Dirs) RunsOn(event, command string) bool {
	var found, disabled bool
	for _, path := range d.settingsFiles() {
		var settings hookSettings
		readJSON(path, &settings)
		if settings.Disabled != nil {
			disabled = *settings.Disabled
		}

		for _, group := range settings.Hooks[event] {
			for _, hook := range group.Hooks {
				found = found || strings.Contains(hook.Command, command)
			}
		}
	}
	return found && !disabled
}

// settingsFiles lists the weakest first.
func (d Dirs) settingsFiles() []string {
	return []string{
		d.userPath("settings.json"),
		filepath.Join(d.Project, ".claude", "settings.json"),
		filepath.Join(d.Project, ".claude", "settings.local.json"),
	}
}
