package audit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/testenv"
)

func auditedProject(t *testing.T, files map[string]string) Options {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	testenv.WriteFiles(t, root, files)
	return Options{Root: root, Cache: t.TempDir(), Agents: Modelled()}
}

func document(name, description, body string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\n" + body
}

func TestFindingsAndListings(t *testing.T) {
	detail := "## Reference\n" + strings.Repeat("word ", 6000)
	report, err := Run(t.Context(), auditedProject(t, map[string]string{
		".agents/skills/a/SKILL.md":   document("a", "Drafts release notes from the commits since the last tag.", "## Steps\nGo.\n"+detail),
		".agents/skills/b/SKILL.md":   document("b", "Drafts release notes from commits since the last tag.", ""),
		".agents/skills/bom/SKILL.md": "\uFEFF" + document("bom", "Looks up tides for a harbour.", ""),
		".shelf/skills/c/SKILL.md":    document("c", "Costs nothing.", ""),
		"AGENTS.md":                   "Be brief.\n",
	}))

	require.NoError(t, err)
	assert.Equal(t, "opencode", report.AlwaysOnAgent)
	assert.Equal(t, report.Dearest().SkillTokens+index.Count("Be brief.\n"), report.AlwaysOn)
	assert.Zero(t, report.Skills[3].AlwaysOn)

	require.Len(t, report.Findings, 2)
	assert.Equal(t, []string{"a", "b"}, report.Findings[0].Skills)
	assert.Equal(t, []Section{{"Reference", 7, index.Count(detail)}}, report.Findings[1].Sections)

	assert.Equal(t, []string{"a", "b", "bom"}, report.Agents[0].Unseen, "Claude Code does not read .agents")
	assert.Equal(t, []string{"bom"}, report.Agents[1].Unseen, "Codex rejects a byte order mark")
	assert.Equal(t, 3, report.Agents[2].Skills)
}

func TestAnthropicCountsAreRememberedUntilAnEdit(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		var asked struct{ Messages []struct{ Content string } }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		assert.Equal(t, "/v1/messages/count_tokens test", r.URL.Path+" "+r.Header.Get("X-Api-Key"))
		fmt.Fprintf(w, `{"input_tokens": %d}`, 7+len(asked.Messages[0].Content))
	}))
	defer server.Close()
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_API_KEY", "test")
	opts := auditedProject(t, map[string]string{".agents/skills/a/SKILL.md": document("a", "Tides.", "12345")})
	time.Sleep(50 * time.Millisecond) // a file that was just written is not remembered
	body := func() int {
		var err error
		opts.Counter, err = Anthropic(t.Context(), "m", nil)
		require.NoError(t, err)
		report, err := Run(t.Context(), opts)
		require.NoError(t, err)
		return report.Skills[0].Tokens.Body
	}

	assert.Equal(t, 5, body())
	requests.Store(0)
	assert.Equal(t, 5, body())
	assert.Zero(t, requests.Load())
	testenv.WriteFiles(t, opts.Root, map[string]string{".agents/skills/a/SKILL.md": document("a", "Tides.", "123")})
	assert.Equal(t, 3, body())
}
