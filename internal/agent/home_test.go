package agent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVariablesMoveOnlyWhatTheAgentMoves(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", moved)
	t.Setenv("XDG_CONFIG_HOME", moved)

	for _, c := range []struct {
		agent           Agent
		path, in, after string
	}{
		{gemini(), ".gemini/GEMINI.md", moved, ".gemini/GEMINI.md"},
		{gemini(), Listed, moved, Listed},
		{openCode(), ".config/opencode/AGENTS.md", moved, "opencode/AGENTS.md"},
		{openCode(), Listed, home, Listed},
		{goose(), ".config/goose/skills", moved, "goose/skills"},
		{goose(), ".config/agents/skills", home, ".config/agents/skills"},
		{amp(), ".config/agents/skills", home, ".config/agents/skills"},
		{amp(), ".config/amp/skills", home, ".config/amp/skills"},
	} {
		assert.Equal(t, filepath.Join(c.in, c.after), c.agent.InHome(home, c.path), "%s: %s", c.agent.ID, c.path)
	}

	t.Setenv("XDG_CONFIG_HOME", "relative")
	assert.Equal(t, filepath.Join(home, ".config/goose/skills"), goose().InHome(home, ".config/goose/skills"))
}

func TestGeminiNeedsLinksOnlyInAnotherHome(t *testing.T) {
	home, moved := t.TempDir(), t.TempDir()
	for value, want := range map[string]string{"": "", home: "", moved: filepath.Join(moved, Listed)} {
		t.Setenv("GEMINI_CLI_HOME", value)
		assert.Equal(t, want, gemini().LinkDir(home, true))
		assert.Empty(t, gemini().LinkDir(home, false))
	}
}
