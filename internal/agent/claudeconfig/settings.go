// Package claudeconfig reads Claude Code's settings and its installed plugins.
//
// Start with [Dirs]. A file that is missing or malformed counts as empty.
package claudeconfig

import (
	"encoding/json"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxJSONBytes = 16 << 20

// Dirs are the folders that hold the configuration.
type Dirs struct {
	Project string
	User    string // usually ~/.claude; empty to read only the project's files
}

// Settings are those that change what Claude Code loads. Each is zero when unset.
type Settings struct {
	BudgetFraction float64           `json:"skillListingBudgetFraction"`
	MaxDescription int               `json:"skillListingMaxDescChars"`
	Overrides      map[string]string `json:"skillOverrides"`
	EnabledPlugins map[string]bool   `json:"enabledPlugins"` // by plugin@marketplace
	AutoMemory     *bool             `json:"autoMemoryEnabled"`
}

// Settings lays the project's settings over the user's, and the local ones over both.
func (d Dirs) Settings() Settings {
	var settings Settings
	for _, path := range d.settingsFiles() {
		readJSON(path, &settings)
	}

	settings.BudgetFraction = max(0, settings.BudgetFraction)
	settings.MaxDescription = max(0, settings.MaxDescription)
	return settings
}

func (d Dirs) userPath(path string) string {
	if d.User == "" {
		return ""
	}
	return filepath.Join(d.User, filepath.FromSlash(path))
}

// readJSON sets what the file sets. A missing or malformed one sets nothing.
func readJSON(path string, into any) {
	if data, err := fsx.ReadFile(path, maxJSONBytes); err == nil {
		_ = json.Unmarshal([]byte(text.Decode(data)), into)
	}
}
