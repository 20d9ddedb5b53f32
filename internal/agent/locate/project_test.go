package locate

import (
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/shelf-skills/shelf/internal/agent"

	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func unsetAgentHomes(t *testing.T) {
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
}

func located(t *testing.T, home, project string) Found {
	t.Helper()
	found, err := Find(t.Context(), Search{Project: project, Home: home})
	require.NoError(t, err)
	return found
}

// A workspace is a home folder, and a folder of checkouts with the repository app in it.
type workspace struct {
	*testing.T
	home, code string
}

func newWorkspace(t *testing.T) workspace {
	unsetAgentHomes(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	w := workspace{t, t.TempDir(), realPath(t.TempDir())}
	w.repository("app")
	return w
}

func (w workspace) path(dir string) string { return filepath.Join(w.code, filepath.FromSlash(dir)) }

func (w workspace) git(dir string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "maintenance.auto=false", "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir = w.path(dir)
	out, err := cmd.CombinedOutput()
	require.NoError(w, err, string(out))
	return strings.TrimSpace(string(out))
}

func (w workspace) repository(dir string) {
	testenv.WriteFiles(w, w.path(dir), map[string]string{"api/README": dir, "web/README": dir})
	w.git(dir, "init", "-q", "-b", "main")
	w.git(dir, "add", ".")
	w.git(dir, "commit", "-qm", "Start")
}

func (w workspace) worktree(dir string) { w.git("app", "worktree", "add", "-q", w.path(dir)) }

func (w workspace) write(path, content string) {
	testenv.WriteFiles(w, w.home, map[string]string{path: content})
}

func claudeRow(dir, branch string) string {
	return fmt.Sprintf(`{"type":"user","cwd":%q,"gitBranch":%q,"message":{"content":"Go on."}}`+"\n", dir, branch)
}

// talk stores a conversation that moved through dirs, once for Claude Code and once for Codex.
func (w workspace) talk(name string, dirs ...string) {
	claude, codex := "", fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q}}`+"\n", w.path(dirs[0]))
	for _, dir := range dirs {
		claude += claudeRow(w.path(dir), "main")
		codex += fmt.Sprintf(`{"type":"turn_context","payload":{"cwd":%q}}`+"\n", w.path(dir))
	}

	w.write(".claude/projects/"+agent.ClaudeSlug(w.path(dirs[0]))+"/"+name+".jsonl", claude)
	w.write(".codex/archived_sessions/"+name+".jsonl.zst", compressed(w.T, codex))
}

// names lists the files found, with a question mark after each that is in doubt.
func (w workspace) names(project string) (names []string) {
	found := located(w.T, w.home, w.path(project))
	assert.Empty(w, found.Unread)
	for _, file := range found.Files {
		name, _, _ := strings.Cut(filepath.Base(file.Path), ".")
		if file.Doubt != "" {
			name += "?"
		}
		names = append(names, name)
	}
	return names
}

func twice(names ...string) []string { return append(names, names...) }

func TestFindCoversEveryWorktree(t *testing.T) {
	w := newWorkspace(t)
	for _, dir := range []string{"app-fix", "far/away/tree", "app/.trees/inner", "deleted", "reused"} {
		w.worktree(dir)
	}

	require.NoError(t, os.RemoveAll(w.path("deleted")))
	require.NoError(t, os.RemoveAll(w.path("reused")))
	for _, dir := range []string{"reused", "app-other", "app/vendor/clone"} {
		w.repository(dir)
	}

	for name, dir := range map[string]string{
		"main": "app", "beside": "app-fix/api", "far": "far/away/tree/web", "inside": "app/.trees/inner/api",
		"deleted": "deleted/api", "agents": "app/.claude/worktrees/gone/api",
		"reused": "reused/api", "other": "app-other/api", "clone": "app/vendor/clone", "parent": ".",
	} {
		w.talk(name, dir)
	}

	for _, from := range []string{"app", "app-fix", "app/.trees/inner"} {
		assert.ElementsMatch(t, twice("main", "beside", "far", "inside", "deleted", "agents"), w.names(from), from)
		assert.ElementsMatch(t, twice("beside", "inside", "deleted", "agents"), w.names(from+"/api"), from)
	}

	assert.ElementsMatch(t, twice("other"), w.names("app-other"))
}

func TestFindFollowsAConversationThatMoved(t *testing.T) {
	w := newWorkspace(t)
	w.repository("other")
	w.talk("arrived", ".", "app/api")
	w.talk("left", "app", "scratch")
	w.talk("both", ".", "other", "app")
	w.talk("passed", ".", "other")
	w.write(".claude/projects/"+agent.ClaudeSlug(w.code)+"/arrived/subagents/agent-a.jsonl", claudeRow(w.code, ""))
	w.write(".claude/projects/"+agent.ClaudeSlug(w.code)+"/passed/subagents/agent-b.jsonl", claudeRow(w.code, ""))
	w.write(".claude/projects/x/quoted.jsonl", fmt.Sprintf(`{"type":"user","toolUseResult":{"cwd":%q},"cwd":%q}`, w.path("app"), w.code))
	w.write(".codex/sessions/command.jsonl", fmt.Sprintf(`{"type":"session_meta","payload":{"cwd":%q}}
{"type":"response_item","payload":{"arguments":%q}}`, w.code, fmt.Sprintf(`{"workdir":%q}`, w.path("app"))))
	w.write(".claude/projects/x/borrowed.jsonl", fmt.Sprintf(`{"type":"user","isMeta":true,"cwd":%q,"message":{"content":%q}}`,
		w.code, "Base directory for this skill: "+w.path("app/.claude/skills/tides")+"\n\nAsk."))

	assert.ElementsMatch(t, append(twice("arrived", "left", "both?"), "agent-a", "command", "borrowed?"), w.names("app"))
}

func TestFindResolvesLinks(t *testing.T) {
	w := newWorkspace(t)
	w.repository("other")
	if err := os.Symlink(w.path("app"), w.path("shortcut")); err != nil {
		t.Skip(err)
	}

	require.NoError(t, os.Symlink(w.path("other"), w.path("app/out")))
	w.talk("linked", "shortcut/api")
	w.talk("direct", "app")
	w.talk("out", "app/out")

	assert.ElementsMatch(t, twice("linked", "direct"), w.names("app"))
	assert.ElementsMatch(t, twice("linked", "direct"), w.names("shortcut"))
}

func TestFindRecognisesARemovedWorktree(t *testing.T) {
	w := newWorkspace(t)
	w.git("app", "remote", "add", "origin", "https://example.com/app")
	w.worktree("fix-tides")
	w.git("app", "worktree", "remove", w.path("fix-tides"))

	head := w.git("app", "rev-parse", "HEAD")
	rollout := func(name, commit, remote string) {
		w.write(".codex/sessions/"+name+".jsonl", fmt.Sprintf(
			`{"type":"session_meta","payload":{"cwd":%q,"git":{"commit_hash":%q,"repository_url":%q}}}`, w.path(name), commit, remote))
	}

	rollout("removed", head, "https://example.com/app")
	rollout("fork", head, "https://example.com/fork")
	rollout("stranger", strings.Repeat("a", 40), "https://example.com/app")
	w.write(".claude/projects/a/branch.jsonl", claudeRow(w.path("fix-tides"), "fix-tides"))
	w.write(".claude/projects/b/stranger.jsonl", claudeRow(w.path("app-old"), "main"))

	assert.ElementsMatch(t, []string{"removed", "branch?"}, w.names("app"))
}

func TestFindFindsGeminiAndCursorInWorktrees(t *testing.T) {
	w := newWorkspace(t)
	w.worktree("app-fix")
	w.repository("other")
	for _, name := range []string{"app-fix", "other"} {
		dir := w.path(name + "/api")
		w.write(".gemini/tmp/"+name+"/.project_root", dir)
		w.write(".gemini/tmp/"+name+"/chats/marked-"+name+".jsonl", "{}")
		w.write(".gemini/tmp/"+sha256Hex(dir)+"/chats/hashed-"+name+".json", "{}")
		w.write(".cursor/projects/"+strings.Trim(agent.ClaudeSlug(dir), "-")+"/agent-transcripts/id/cursor-"+name+".jsonl", "{}")
	}

	assert.ElementsMatch(t, []string{"marked-app-fix", "hashed-app-fix", "cursor-app-fix?"}, w.names("app"))
}

func TestFindNamesWhatItCannotPlace(t *testing.T) {
	w := newWorkspace(t)
	w.write(".codex/sessions/empty.jsonl", "")
	w.write(".claude/projects/-elsewhere/garbled.jsonl", "\x00\x01")
	w.write(".local/share/opencode/opencode.db", "SQLite format 3\x00"+w.path("app-other")+"A title")
	w.write(".codex/sessions/foreign.jsonl.zst", compressed(t, claudeRow(w.path("other"), ""))+"garbled")
	assert.Empty(t, w.names("app"))

	w.write(".codex/sessions/parent.jsonl.zst", compressed(t, claudeRow(w.code, ""))+"garbled")
	w.write(".codex/sessions/cut.jsonl.zst", compressed(t, claudeRow("", ""))[:12])
	w.write(".codex/sessions/future.jsonl", `{"kind":"turn","text":"Go on."}`+"\n")
	w.write(".claude/projects/"+agent.ClaudeSlug(w.path("app/api"))+"/garbled.jsonl", "\x00\x01")
	w.write(".local/share/opencode/opencode.db-wal", strings.Repeat("\x00", 128<<10-5)+w.path("app")+"A title")

	var names []string
	for _, unread := range located(t, w.home, w.path("app")).Unread {
		names = append(names, filepath.Base(unread.Path))
		assert.Contains(t, unread.Problem, unread.Path)
	}

	assert.ElementsMatch(t, []string{"parent.jsonl.zst", "cut.jsonl.zst", "future.jsonl", "garbled.jsonl", "opencode.db-wal"}, names)
}

func TestFindSaysWhenWorktreesCannotBeListed(t *testing.T) {
	w := newWorkspace(t)
	w.worktree("app-fix")
	t.Setenv("PATH", "")

	unread := located(t, w.home, w.path("app")).Unread
	require.Len(t, unread, 1)
	assert.Contains(t, unread[0].Problem, "could not be listed")
}

func compressed(t *testing.T, content string) string {
	var packed strings.Builder
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1))
	require.NoError(t, err)
	_, err = io.WriteString(w, content)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.String()
}
