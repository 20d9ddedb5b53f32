package locate

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func locatedNames(files []File) map[string]bool {
	subAgent := map[string]bool{}
	for _, file := range files {
		subAgent[filepath.Base(file.Path)] = file.SubAgent
	}
	return subAgent
}

func TestFindTakesOnlyThisProject(t *testing.T) {
	unsetAgentHomes(t)
	home, project := t.TempDir(), filepath.Join(t.TempDir(), "my 应用")
	beneath, sibling := filepath.Join(project, "v2"), project+"-v2"
	require.Equal(t, agent.ClaudeSlug(beneath), agent.ClaudeSlug(sibling))
	claude := func(dir string) string {
		return fmt.Sprintf("{\"type\":\"summary\"}\n{\"text\":%q,\"cwd\":%q}\n", strings.Repeat("x", 100_000), dir)
	}
	codex := func(dir, source string) string {
		return fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q,"source":%s}}`, dir, source)
	}
	own, shared := ".claude/projects/"+agent.ClaudeSlug(project), ".claude/projects/"+agent.ClaudeSlug(sibling)
	hashed := fmt.Sprintf(".gemini/tmp/%x", sha256.Sum256([]byte(project)))
	testenv.WriteFiles(t, home, map[string]string{
		own + "/own.jsonl":                        claude(project),
		own + "/own/subagents/agent-1.jsonl":      claude(project),
		own + "/memory/MEMORY.md":                 "notes",
		shared + "/beneath.jsonl":                 claude(beneath),
		shared + "/sibling.jsonl":                 claude(sibling),
		".codex/sessions/2026/01/02/cli.jsonl":    codex(beneath, `"cli"`),
		".codex/sessions/2026/01/02/review.jsonl": codex(project, `{"subagent":"review"}`),
		".codex/sessions/2026/01/02/other.jsonl":  codex(sibling, `"cli"`),
		".gemini/tmp/app/.project_root":           project,
		".gemini/tmp/app/chats/session-new.jsonl": "{}",
		".gemini/tmp/app/chats/id/child.jsonl":    "{}",
		".gemini/tmp/app-1/.project_root":         sibling,
		".gemini/tmp/app-1/chats/session-x.jsonl": "{}",
		hashed + "/chats/session-old.json":        "{}",
	})

	later := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(filepath.Join(home, shared, "beneath.jsonl"), later, later))

	files := located(t, home, project).Files
	assert.Equal(t, map[string]bool{
		"own.jsonl": false, "agent-1.jsonl": true, "beneath.jsonl": false, "cli.jsonl": false, "review.jsonl": true,
		"session-new.jsonl": false, "child.jsonl": true, "session-old.json": false,
	}, locatedNames(files))

	assert.Equal(t, "beneath.jsonl", filepath.Base(files[0].Path))

	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
	t.Setenv("CODEX_HOME", filepath.Join(home, ".codex"))
	assert.Len(t, located(t, t.TempDir(), project).Files, 5)

	t.Setenv("GEMINI_CLI_HOME", home)
	assert.Len(t, located(t, t.TempDir(), project).Files, 8)
}

func TestWalkListsAFileOrAFolder(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{"a.md": "abc", "deep/agent-b.jsonl": "", ".git/HEAD": ""})
	files, err := Walk(dir)
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"a.md": false, "agent-b.jsonl": true}, locatedNames(files))

	files, err = Walk(filepath.Join(dir, "a.md"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.EqualValues(t, 3, files[0].Size)

	_, err = Walk(filepath.Join(dir, "gone"))
	assert.ErrorContains(t, err, "there is no file or folder")
}
