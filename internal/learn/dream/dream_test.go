package dream

import (
	"github.com/shelf-skills/shelf/internal/agent/locate"

	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/home"
)

// chatLog writes turns as Claude Code does. A turn is the user's words,
// "$ command", "$ command => error", "$ command => refused" or "/skill".
func chatLog(session string, turns ...string) string {
	var log strings.Builder
	n := 0
	record := func(role, content string) {
		n++
		fmt.Fprintf(&log, `{"type":%q,"sessionId":%q,"uuid":"%s-%016d","timestamp":"2026-01-05T10:00:00Z","message":{"role":%[1]q,"content":%[5]s}}`+"\n", role, session, session, n, content)
	}

	quoted := func(s string) string { data, _ := json.Marshal(s); return string(data) }
	call := func(tool, input, output string, failed bool) {
		record("assistant", fmt.Sprintf(`[{"type":"tool_use","id":"t%d","name":%q,"input":%s}]`, n, tool, input))
		record("user", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":"t%d","content":%s,"is_error":%t}]`, n-1, quoted(output), failed))
	}

	for _, turn := range turns {
		if command, ok := strings.CutPrefix(turn, "$ "); ok {
			command, output, failed := strings.Cut(command, " => ")
			if output == "refused" {
				output = "The user doesn't want to proceed with this tool use."
			}
			call("Bash", `{"command":`+quoted(command)+`}`, output, failed)
		} else if name, ok := strings.CutPrefix(turn, "/"); ok {
			call("Skill", `{"skill":`+quoted(name)+`}`, "Launching skill: "+name, false)
		} else {
			record("user", quoted(turn))
			record("assistant", `[{"type":"text","text":"On it."}]`)
		}
	}

	return log.String()
}

// A sleeper is a project with a folder of transcripts.
type sleeper struct {
	Options
	tb    testing.TB
	chats string
	count int
}

func newSleeper(tb testing.TB) *sleeper {
	return &sleeper{Options: Options{Root: tb.TempDir(), Dirs: home.Dirs{Cache: tb.TempDir(), Data: tb.TempDir()}}, tb: tb, chats: tb.TempDir()}
}

func (s *sleeper) put(dir, name, content string) {
	require.NoError(s.tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
	require.NoError(s.tb, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func (s *sleeper) chat(turns ...string) {
	s.count++
	s.put(s.chats, fmt.Sprint(s.count, ".jsonl"), chatLog(fmt.Sprint("s", s.count), turns...))
}

func (s *sleeper) gather() ([]Source, Stats) {
	files, err := locate.Walk(s.chats)
	require.NoError(s.tb, err)
	sources, stats, err := Gather(s.tb.Context(), files, s.Dirs.Cache)
	require.NoError(s.tb, err)
	return sources, stats
}

func (s *sleeper) result() Result {
	sources, _ := s.gather()
	result, err := Propose(s.tb.Context(), sources, s.Options)
	require.NoError(s.tb, err)
	return result
}

func (s *sleeper) only() Proposal {
	result := s.result()
	require.Len(s.tb, result.Proposals, 1, result.Dropped)
	return result.Proposals[0]
}

func TestCopiesAndSubAgentsAreNotIndependent(t *testing.T) {
	s := newSleeper(t)
	first := chatLog("a", "Add a login page", "$ make lint")
	s.put(s.chats, "a.jsonl", first)
	s.put(s.chats, "copy.jsonl", first)
	s.put(s.chats, "resumed.jsonl", strings.ReplaceAll(first, `"sessionId":"a"`, `"sessionId":"b"`)+chatLog("b", "Now the logout page", "$ make lint"))
	s.put(s.chats, "agent-1.jsonl", chatLog("c", "Add a login page", "$ make lint"))
	assert.Equal(t, Result{Proposals: []Proposal{}, Groups: []Group{}}, s.result())

	s.chat("Speed up the search", "$ make lint")
	assert.Equal(t, 2, s.only().Conversations)
}

func TestOnlyCommandsThatDoWorkAndWereNeverRefusedRecur(t *testing.T) {
	s := newSleeper(t)
	for _, goal := range []string{"Add a login page", "Speed up the search"} {
		s.chat(goal, "$ git status && ls", "$ make lint 2>&1 | tail -5", "$ cd web && CI=1 pnpm test", "$ make slow -j4",
			"$ make broken => error", "$ sudo make install", "$ make deploy")
	}

	s.chat("Rename the module", "$ make lint && make slow => refused", "$ make lint", "$ make deploy => refused", "$ make deploy")

	p := s.only()
	assert.Equal(t, "Remember the commands that conversations keep running: `make lint`, `cd web && CI=1 pnpm test`", p.Summary)
	assert.Equal(t, 3, p.Conversations)

	s.put(s.Root, "AGENTS.md", "Run `make lint`.\n")
	assert.NotContains(t, s.only().Diff, "make lint")

	s.put(s.Root, p.Target, string(p.Content))
	assert.Empty(t, s.result().Proposals)
}

func TestLikeRequestsAreGrouped(t *testing.T) {
	s := newSleeper(t)
	s.chat("Write the weekly sales report for week 12")
	s.chat("hi", "Please write this week's sales report", "Put the totals first")
	s.chat("帮我写本周的销售周报")
	s.chat("请帮我写一下销售周报")
	s.chat("Write a test for the login page")
	s.chat("帮我修复登录页面的错误")

	groups := s.result().Groups
	require.Len(t, groups, 2)
	for _, group := range groups {
		assert.Equal(t, 2, group.Conversations)
	}

	s.Focus = "sales"
	groups = s.result().Groups
	require.Len(t, groups, 1)
	assert.Regexp(t, `^shelf distill .*2\.jsonl`, groups[0].Command)
}

func TestSearchCoversEveryTurnOfEveryConversationInAnExport(t *testing.T) {
	s := newSleeper(t)
	chat := `{"uuid":%q,"name":%[1]q,"chat_messages":[{"sender":"human","text":"Hello"},{"sender":"assistant","text":"Hi"},{"sender":"human","text":%q}]}`
	long := strings.Repeat("Some filler. ", 200) + "The walrus is late."
	s.put(s.chats, "conversations.json", "["+fmt.Sprintf(chat, "one", "Mind the tide")+","+fmt.Sprintf(chat, "two", long)+"]")
	sources, _ := s.gather()

	hits := Search(sources, "walrus", 5)
	require.Len(t, hits, 1)
	assert.Contains(t, hits[0].Items[0].Text, "walrus")

	whole, err := Recall(sources, hits[0].ID)
	require.NoError(t, err)
	assert.Equal(t, long, whole.Items[2].Text)
}

func TestTheReleasedCacheIsRemoved(t *testing.T) {
	s := newSleeper(t)
	s.put(s.Dirs.Cache, "evidence/old.json", "{}")
	s.gather()
	assert.NoDirExists(t, filepath.Join(s.Dirs.Cache, "evidence"))
}

func TestStaleAndDuplicateMemories(t *testing.T) {
	s := newSleeper(t)
	s.put(s.Root, ".agents/memory/a.md", "Deploys freeze on Fridays.\n")
	s.put(s.Root, ".agents/memory/b.md", "Deploys freeze on Fridays.\n")
	s.put(s.Root, ".agents/memory/c.md", "Billing rounds half to even.\nSee src/money.go.\n")
	proposals := s.result().Proposals
	require.Len(t, proposals, 2)
	assert.True(t, proposals[0].Delete)
	assert.Equal(t, "Billing rounds half to even.\n", string(proposals[1].Content))
}

func TestOnlyNewContentIsRead(t *testing.T) {
	s := newSleeper(t)
	s.chat("Add a login page")
	s.put(s.chats, "logo.png", "\x89PNG\x00\x00")
	_, stats := s.gather()
	assert.Equal(t, Stats{Files: 2, Read: 2, Skipped: 1}, stats)

	s.chat("Speed up the search")
	require.NoError(t, os.Rename(filepath.Join(s.chats, "1.jsonl"), filepath.Join(s.chats, "moved.jsonl")))
	_, stats = s.gather()
	assert.Equal(t, Stats{Files: 3, Read: 1, Cached: 2, Skipped: 1}, stats)

	entries, err := filepath.Glob(filepath.Join(s.Dirs.Cache, "conversations", "*"))
	require.NoError(t, err)
	for _, path := range entries {
		require.NoError(t, os.WriteFile(path, []byte(`{"version":1,"sou`), 0o600))
	}

	_, stats = s.gather()
	assert.Equal(t, 3, stats.Read, "a damaged cache is rebuilt")
}
