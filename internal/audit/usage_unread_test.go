package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestNoSkillIsUnusedWhileAConversationIsUnread(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		unread  bool
	}{
		"empty.jsonl":    {"", false},
		"opened.jsonl":   {`{"type":"new-setting","sessionId":"s"}` + "\n", false},
		"live.jsonl":     {turnUsing("b", "tides", 2) + `{"type":"assi`, false},
		"notes.md":       {"These are my logs.\n", false},
		"damaged.jsonl":  {turnUsing("b", "tides", 2) + "{\"type\":\"assi\n" + turnUsing("b", "tides", 3), true},
		"future.jsonl":   {`{"type":"turn","sessionId":"s","text":"Go on."}` + "\n", true},
		"unknown.jsonl":  {`{"v":2}` + "\n", true},
		"cut.jsonl.zst":  {"\x28\xb5\x2f\xfd\x00", true},
		"session-1.json": {"{\n  \"sessionId\": \"s\",\n", true},
		"opencode.db":    {"SQLite format 3\x00", true},
	} {
		t.Run(name, func(t *testing.T) {
			opts := auditedProject(t, map[string]string{
				".agents/skills/idle/SKILL.md": document("idle", "Is never needed.", "Wait."),
				"logs/good.jsonl":              turnUsing("a", "tides", 1),
				"logs/" + name:                 c.content,
			})

			path := filepath.Join(opts.Root, "logs", name)
			old := time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)
			require.NoError(t, os.Chtimes(path, old, old))
			opts.History = &History{Paths: []string{filepath.Dir(path)}}

			report, err := Run(t.Context(), opts)
			require.NoError(t, err)
			if c.unread {
				require.Len(t, report.Usage.Unread, 1)
				assert.Equal(t, path, report.Usage.Unread[0].Path)
				assert.Empty(t, report.Unused())
				assert.Zero(t, report.Usage.UnusedTokens)
				assert.Equal(t, "unknown", report.Usage.LastDay(report.Skills[0]))

				opts.History.Since = old.AddDate(0, 0, 1)
				report, err = Run(t.Context(), opts)
				require.NoError(t, err)
			}

			assert.Empty(t, report.Usage.Unread)
			assert.Len(t, report.Unused(), 1)
		})
	}
}

func TestASubAgentsUseCountsWhereverItWorked(t *testing.T) {
	opts := auditedProject(t, map[string]string{".agents/skills/tides/SKILL.md": document("tides", "Looks up tides.", "Ask.")})
	opts.Home, opts.History = t.TempDir(), &History{}
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}

	heldIn := func(dir string) string { return fmt.Sprintf(`{"type":"system","sessionId":"s","cwd":%q}`+"\n", dir) }
	testenv.WriteFiles(t, opts.Home, map[string]string{
		".claude/projects/p/s.jsonl":                               heldIn(opts.Root) + turnUsing("s", "other", 1),
		".claude/projects/p/s/subagents/agent-1.jsonl":             heldIn(t.TempDir()) + turnUsing("s", "tides", 2),
		".claude/projects/p/s/subagents/workflows/w/journal.jsonl": `{"step":1}` + "\n",
	})

	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	assert.Equal(t, 1, report.Skills[0].Uses)
	assert.Empty(t, report.Usage.Unread)
}
