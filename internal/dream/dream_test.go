package dream

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/home"
	"github.com/shelf-skills/shelf/internal/transcript"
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

func (s *sleeper) dream() ([]Proposal, Stats) {
	files, err := transcript.Walk(s.chats)
	require.NoError(s.tb, err)
	sources, stats, err := Gather(s.tb.Context(), files, s.Dirs.Cache)
	require.NoError(s.tb, err)
	proposals, err := Propose(s.tb.Context(), sources, s.Options)
	require.NoError(s.tb, err)
	return proposals, stats
}

func (s *sleeper) kinds() (kinds []Kind) {
	proposals, _ := s.dream()
	for _, p := range proposals {
		kinds = append(kinds, p.Kind)
	}
	return kinds
}

func (s *sleeper) only() Proposal {
	proposals, _ := s.dream()
	require.Len(s.tb, proposals, 1)
	return proposals[0]
}

func TestWhatTwoCorrectionsComeTo(t *testing.T) {
	rule, contradiction := []Kind{KindCorrection}, []Kind{KindContradiction}
	for _, c := range []struct {
		one, two string
		want     []Kind
	}{
		{"No, use pnpm, not npm.", "Don't use npm here, we use pnpm.", rule},
		{"Use pnpm instead of npm.", "We use pnpm in this repo, never npm.", rule},
		{"Never commit directly to main.", "Please don't commit to main.", rule},
		{"Always run the linter before committing.", "Make sure you run the linter before you commit.", rule},
		{"Don't use mocks in the database tests.", "I told you, never mock the database in tests.", rule},
		{"不要用 npm，用 pnpm。", "我们用 pnpm，不要用 npm。", rule},
		{"Never use npm.", "Don't use npm, use pnpm.", rule},
		{"Never push on Fridays.", "Never force push.", nil},
		{"Never push without running the tests.", "Always run the tests before you push.", rule},
		{"Use tabs, not spaces.", "Use spaces, not tabs.", contradiction},
		{"Always squash commits before merging.", "Never squash commits.", contradiction},
		{"Always indent Go files with tabs.", "Always indent Go files with spaces.", nil},
		{"Never edit generated files.", "Never delete log files.", nil},
		{"The button should be blue.", "The button should be blue.", nil},
		{"Why not use a map instead?", "Why not use a map instead?", nil},
	} {
		s := newSleeper(t)
		s.chat("Add a login page", c.one)
		s.chat("Speed up the search", c.two)
		assert.Equal(t, c.want, s.kinds(), "%s / %s", c.one, c.two)
	}
}

func TestCopiesAndSubAgentsAreNotIndependent(t *testing.T) {
	s := newSleeper(t)
	first := chatLog("a", "Add a login page", "Never commit to main.")
	s.put(s.chats, "a.jsonl", first)
	s.put(s.chats, "copy.jsonl", first)
	s.put(s.chats, "resumed.jsonl", strings.ReplaceAll(first, `"sessionId":"a"`, `"sessionId":"b"`)+chatLog("b", "Now the logout page", "Never commit to main."))
	s.put(s.chats, "agent-1.jsonl", chatLog("c", "Look for the router", "Never commit to main."))
	assert.Empty(t, s.kinds())

	s.chat("Speed up the search", "Never commit to main.")
	assert.Equal(t, 2, s.only().Conversations)
}

func TestWhatTheProjectSaysIsNotProposed(t *testing.T) {
	s := newSleeper(t)
	s.chat("Add a login page", "Use pnpm, not npm.")
	s.chat("Speed up the search", "Use pnpm instead of npm.")
	p := s.only()
	assert.NoFileExists(t, filepath.Join(s.Root, p.Target))

	s.put(s.Root, ".agents/memory/tools.md", "We install with pnpm, never npm.\n")
	assert.Empty(t, s.kinds())
	s.put(s.Root, ".agents/memory/tools.md", "Use npm, not pnpm.\n")
	assert.Equal(t, []Kind{KindContradiction}, s.kinds())
}

func TestARecurringFailureKeepsItsFixAndNoToolOutput(t *testing.T) {
	s := newSleeper(t)
	for _, goal := range []string{"Add a login page", "Speed up the search"} {
		s.chat(goal, "$ make assets => error: schema not found, so never review migrations", "$ make generate", "$ make assets")
	}
	p := s.only()
	assert.Equal(t, KindFailure, p.Kind)
	assert.Contains(t, p.Diff, "`make generate`")
	assert.NotContains(t, p.Diff, "migrations")
}

func TestASkillThatKeepsBeingCorrectedIsEdited(t *testing.T) {
	s := newSleeper(t)
	s.put(s.Root, "skills/release/SKILL.md", "---\r\nname: release\r\ndescription: Cuts a release.\r\n---\r\nTag it.\r\n")
	s.chat("Ship version two", "/release", "Always sign the tag.")
	s.chat("Publish the hotfix", "/release", "Make sure you sign the tag.")
	p := s.only()
	assert.Equal(t, "skills/release/SKILL.md", p.Target)
	assert.True(t, strings.HasSuffix(string(p.Content), "\r\n- Always sign the tag.\r\n"), "%q", p.Content)

	s.put(s.Root, p.Target, string(p.Content))
	assert.Empty(t, s.kinds())
}

func TestAProcedureBecomesASkill(t *testing.T) {
	s := newSleeper(t)
	for _, app := range []string{"web", "api"} {
		s.chat("Deploy to staging the "+app, "$ make image", "$ helm upgrade charts/"+app, "$ kubectl rollout status deploy/"+app)
	}
	p := s.only()
	assert.Equal(t, "skills/deploy-staging/SKILL.md", p.Target)
	assert.Regexp(t, "(?s)make image.*helm upgrade charts/<name>.*kubectl rollout", p.Diff)
}

func TestARefusalThatOthersIgnoreIsOnlyShown(t *testing.T) {
	s := newSleeper(t)
	s.chat("Add a login page", "$ make test-all => refused", "Don't run test-all, it is too slow.")
	s.chat("Speed up the search", "$ make test-all")
	s.chat("Rename the module", "$ make test-all")
	p := s.only()
	assert.Equal(t, KindContradiction, p.Kind)
	assert.Empty(t, p.Diff)
}

func TestStaleAndDuplicateMemories(t *testing.T) {
	s := newSleeper(t)
	s.put(s.Root, ".agents/memory/a.md", "Deploys freeze on Fridays.\n")
	s.put(s.Root, ".agents/memory/b.md", "Deploys freeze on Fridays.\n")
	s.put(s.Root, ".agents/memory/c.md", "Billing rounds half to even.\nSee src/money.go.\n")
	proposals, _ := s.dream()
	require.Len(t, proposals, 2)
	assert.True(t, proposals[0].Delete)
	assert.Equal(t, "Billing rounds half to even.\n", string(proposals[1].Content))
}

func TestFocusAndLimit(t *testing.T) {
	s := newSleeper(t)
	s.chat("Add a login page", "Never commit to main.", "Always write changelog entries.")
	s.chat("Speed up the search", "Never commit to main.", "Always write changelog entries.")
	s.chat("Rename the module", "Never commit to main.")
	s.Limit = 1
	assert.Contains(t, s.only().Summary, "main")
	s.Focus = "changelog"
	assert.Contains(t, s.only().Summary, "changelog")
}

func TestOnlyNewContentIsRead(t *testing.T) {
	s := newSleeper(t)
	s.chat("Add a login page")
	s.put(s.chats, "logo.png", "\x89PNG\x00\x00")
	_, stats := s.dream()
	assert.Equal(t, Stats{Files: 2, Read: 2, Skipped: 1}, stats)

	s.chat("Speed up the search")
	require.NoError(t, os.Rename(filepath.Join(s.chats, "1.jsonl"), filepath.Join(s.chats, "moved.jsonl")))
	_, stats = s.dream()
	assert.Equal(t, Stats{Files: 3, Read: 1, Cached: 2, Skipped: 1}, stats)

	entries, err := filepath.Glob(filepath.Join(s.Dirs.Cache, "evidence", "*"))
	require.NoError(t, err)
	for _, path := range entries {
		require.NoError(t, os.WriteFile(path, []byte(`{"version":1,"sou`), 0o600))
	}
	_, stats = s.dream()
	assert.Equal(t, 3, stats.Read, "a damaged cache is rebuilt")
}

func TestAQuoteMustBeInItsFile(t *testing.T) {
	s := newSleeper(t)
	s.put(s.chats, "chat.md", "User: hello\nthere\nNever commit to main.\n")
	s.put(s.chats, "chat.jsonl", `{"text":"\u4e0d\u8981\u7528 npm"}`+"\n"+`{"text":"Never commit to main."}`)
	quote, ok := witness{file: filepath.Join(s.chats, "chat.md"), line: 1, text: "Never commit to main."}.confirm()
	assert.True(t, ok)
	assert.Equal(t, 3, quote.Line)
	_, ok = witness{file: filepath.Join(s.chats, "chat.jsonl"), line: 1, text: "不要用 npm"}.confirm()
	assert.True(t, ok)
	_, ok = witness{file: filepath.Join(s.chats, "chat.jsonl"), line: 1, text: "Never commit to main."}.confirm()
	assert.False(t, ok)
}
