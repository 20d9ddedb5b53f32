// Package agent is the one table of what shelf knows about coding agents:
// where each reads skills. These paths change often, so they are data.
package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders that shelf installs into, relative to the project or the home folder.
const (
	Listed  = ".agents/skills" // read by most agents
	Shelved = ".shelf/skills"  // read by none
)

// An Agent is a program that loads skills.
type Agent struct {
	ID   string // as written in the manifest
	Name string

	// Project and User are the folders it reads, slash-separated and relative
	// to the project and the home folder. Where Listed is not among them,
	// shelf links skills into the first.
	Project, User []string

	ConfigEnv string // a variable that moves ConfigDir
	ConfigDir string

	NoLinks bool // it skips a linked skill folder, so it gets a copy
}

const claude = ".claude/skills"

// All lists every known agent.
func All() []Agent {
	return []Agent{
		{ID: "claude-code", Name: "Claude Code", Project: []string{claude}, User: []string{claude}, ConfigEnv: "CLAUDE_CONFIG_DIR", ConfigDir: ".claude"},
		{ID: "codex", Name: "Codex", Project: []string{Listed, ".codex/skills"}, User: []string{Listed, ".codex/skills"}, ConfigEnv: "CODEX_HOME", ConfigDir: ".codex"},
		{ID: "gemini", Name: "Gemini CLI", Project: []string{Listed, ".gemini/skills"}, User: []string{Listed, ".gemini/skills"}},
		{ID: "opencode", Name: "OpenCode", Project: []string{Listed, claude, ".opencode/skills", ".opencode/skill"}, User: []string{Listed, claude, ".config/opencode/skills"}},
		{ID: "cursor", Name: "Cursor", Project: []string{Listed, ".cursor/skills", claude, ".codex/skills"}, User: []string{Listed, ".cursor/skills", claude, ".codex/skills"}},
		{ID: "copilot", Name: "GitHub Copilot", Project: []string{Listed, ".github/skills", claude}, User: []string{Listed, ".copilot/skills"}},
		{ID: "windsurf", Name: "Windsurf", Project: []string{Listed, ".windsurf/skills"}, User: []string{Listed, ".codeium/windsurf/skills"}},
		{ID: "cline", Name: "Cline", Project: []string{".cline/skills", ".clinerules/skills", claude}, User: []string{".cline/skills"}},
		{ID: "amp", Name: "Amp", Project: []string{Listed, claude}, User: []string{".config/agents/skills", claude}},
		{ID: "goose", Name: "Goose", Project: []string{Listed, claude, ".goose/skills"}, User: []string{".config/agents/skills", ".config/goose/skills", claude}},
		{ID: "kiro", Name: "Kiro", Project: []string{".kiro/skills"}, User: []string{".kiro/skills"}, NoLinks: true},
		{ID: "roo", Name: "Roo Code", Project: []string{".roo/skills"}, User: []string{".roo/skills"}},
		{ID: "qwen", Name: "Qwen Code", Project: []string{".qwen/skills"}, User: []string{".qwen/skills"}},
		{ID: "trae", Name: "Trae", Project: []string{".trae/skills"}, User: []string{".trae/skills"}},
		{ID: "junie", Name: "Junie", Project: []string{".junie/skills"}, User: []string{".junie/skills"}},
	}
}

// Defaults are the agents of a manifest that names none.
func Defaults() []string { return []string{"claude-code", "codex"} }

// IDs lists every agent's ID.
func IDs() []string {
	var ids []string
	for _, a := range All() {
		ids = append(ids, a.ID)
	}
	return ids
}

// Find looks an agent up by its ID, or its name as people type it.
func Find(id string) (Agent, bool) {
	id = strings.ToLower(id)
	for _, a := range All() {
		name := strings.ToLower(a.Name)
		if id == a.ID || id == name || id == strings.ReplaceAll(name, " ", "-") || id+"-code" == a.ID {
			return a, true
		}
	}
	return Agent{}, false
}

// InHome places a slash-separated path of the agent's under the user's home
// folder, or wherever its environment variable has moved it.
func (a Agent) InHome(home, path string) string {
	rest, ok := strings.CutPrefix(path+"/", a.ConfigDir+"/")
	if moved := os.Getenv(a.ConfigEnv); ok && moved != "" {
		return filepath.Join(moved, filepath.FromSlash(rest))
	}
	return filepath.Join(home, filepath.FromSlash(path))
}

// LinkDir is the folder under root where the agent needs its own entry for
// each skill, or "" if it reads Listed. With user set, root is the home folder.
func (a Agent) LinkDir(root string, user bool) string {
	switch {
	case user && !slices.Contains(a.User, Listed):
		return a.InHome(root, a.User[0])
	case !user && !slices.Contains(a.Project, Listed):
		return filepath.Join(root, filepath.FromSlash(a.Project[0]))
	}
	return ""
}
