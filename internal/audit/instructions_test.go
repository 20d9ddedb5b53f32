package audit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

// homeWithProject makes a home folder whose project is the repository "app".
func homeWithProject(t *testing.T, files map[string]string) (root, home string) {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "CLAUDE_CODE_DISABLE_AUTO_MEMORY"} {
		t.Setenv(name, "")
	}

	home = fsx.RealPath(t.TempDir())
	files["app/.git/HEAD"] = "ref: refs/heads/main\n"
	testenv.WriteFiles(t, home, files)
	return filepath.Join(home, "app"), home
}

func instructionsByPath(root, home string) (agents, texts map[string]string) {
	agents, texts = map[string]string{}, map[string]string{}
	for _, file := range findInstructions(root, home) {
		agents[file.Path] += strings.Join(file.Agents, " ")
		texts[file.Path] = file.text
	}
	return agents, texts
}

func TestInstructionsOfEachAgent(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{
		".claude/CLAUDE.md": "@~/mine.md", "mine.md": "mine", "CLAUDE.md": "above",
		".codex/AGENTS.md": "replaced", ".codex/AGENTS.override.md": "override",
		"app/CLAUDE.local.md": "\ufeffkept\r\n<!-- gone\r\n@no.md -->\r\n",
		"app/CLAUDE.md":       "@1.md `a @no.md b` me@no.md\n````\n```\n@no.md\n````\n@my\\ notes.md",
		"app/1.md":            "@2.md @CLAUDE.md", "app/2.md": "@3.md", "app/3.md": "@4.md", "app/4.md": "@no.md",
		"app/no.md": "no", "app/my notes.md": "notes", "app/AGENTS.md": "agents", "app/GEMINI.md": "@AGENTS.md",
		"app/.claude/rules/deep/always.md": "---\ntitle: x\n---\nalways\n",
		"app/.claude/rules/list.md":        "---\npaths:\n  - src/**\n---\nlater",
		"app/.claude/rules/glob.md":        "---\npaths: **/*.go\n---\nlater",
	})

	agents, texts := instructionsByPath(root, home)
	const c = "claude-code"

	assert.Equal(t, map[string]string{
		"~/.claude/CLAUDE.md": c + " opencode", "~/mine.md": c, "~/CLAUDE.md": c, "~/.codex/AGENTS.override.md": "codex",
		"CLAUDE.md": c, "CLAUDE.local.md": c, "1.md": c, "2.md": c, "3.md": c, "4.md": c, "my notes.md": c,
		".claude/rules/deep/always.md": c, "AGENTS.md": "codex gemini opencode", "GEMINI.md": "gemini",
	}, agents)

	assert.Equal(t, "kept\n", texts["CLAUDE.local.md"])
	assert.Equal(t, "always\n", texts[".claude/rules/deep/always.md"])
}

func TestInstructionsFallBackAndFollowLinks(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{".claude/CLAUDE.md": "user", "app/AGENTS.md": "agents"})
	agents, _ := instructionsByPath(root, home)
	assert.Equal(t, "claude-code codex opencode", agents["AGENTS.md"])

	if err := os.Symlink("AGENTS.md", filepath.Join(root, "GEMINI.md")); err != nil {
		t.Skip("no symbolic links here")
	}

	require.NoError(t, os.RemoveAll(filepath.Join(home, ".claude")))
	agents, _ = instructionsByPath(root, "")
	assert.Equal(t, map[string]string{"AGENTS.md": "claude-code codex gemini opencode"}, agents)
}

func TestInstructionsOfAProjectStayInside(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{"private.md": "private", "app/CLAUDE.md": "@~/private.md @../private.md @.git/HEAD"})
	if err := os.Symlink(filepath.Join(home, "private.md"), filepath.Join(root, "GEMINI.md")); err != nil {
		t.Skip("no symbolic links here")
	}

	agents, _ := instructionsByPath(root, home)
	assert.Equal(t, map[string]string{"CLAUDE.md": "claude-code opencode"}, agents)
}

func TestInstructionsAreCutAtTheLimits(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{
		"app/AGENTS.md": strings.Repeat("a", 32<<10-3), "app/sub/AGENTS.override.md": "abcdef",
	})
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, "moved"))
	memory := "moved/projects/" + agent.ClaudeSlug(root) + "/memory/MEMORY.md"
	testenv.WriteFiles(t, home, map[string]string{memory: strings.Repeat("line\n", 300)})
	_, texts := instructionsByPath(filepath.Join(root, "sub"), home)
	assert.Equal(t, "abc", texts["AGENTS.override.md"])
	assert.Equal(t, strings.Repeat("line\n", 200), texts["~/"+memory])
	assert.Equal(t, "-srv-My-app2", agent.ClaudeSlug("/srv/My.app2"))

	testenv.WriteFiles(t, home, map[string]string{"moved/settings.json": `{"autoMemoryEnabled":false}`})
	_, texts = instructionsByPath(root, home)
	assert.NotContains(t, texts, "~/"+memory)
}
