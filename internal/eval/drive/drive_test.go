//go:build unix

package drive

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

const answerOK = `echo '{"type":"result","subtype":"success","result":"ok"}'`

// standIn returns an agent that is a shell script speaking as Claude Code.
func standIn(t *testing.T, script string) *Agent {
	t.Helper()
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	path := filepath.Join(t.TempDir(), "claude")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	return &Agent{ID: "claude-code", Path: path, driver: claudeDriver()}
}

func TestRunShowsOnlyInputsAndReturnsOnlyOutputs(t *testing.T) {
	agent := standIn(t, `seen=$(find . -type f | LC_ALL=C sort); echo "$seen" > seen; ln -s in.txt link; `+answerOK)
	outcome := agent.Run(t.Context(), Job{
		Files:  []skill.File{{Path: "in.txt"}},
		Skills: []Skill{{Name: "demo", Files: []skill.File{{Path: "SKILL.md"}, {Path: "evals/evals.json"}}}},
	})

	require.Nil(t, outcome.Failure)
	assert.Equal(t, []skill.File{{Path: "seen", Data: []byte("./.claude/skills/demo/SKILL.md\n./in.txt\n")}}, outcome.Files)
}

func TestInputsCannotConfigureTheAgentOrLeave(t *testing.T) {
	for _, path := range []string{".claude/settings.json", "./.Codex/config.toml", "opencode.json", "../home/settings.json"} {
		outcome := standIn(t, answerOK).Run(t.Context(), Job{Files: []skill.File{{Path: path}}})
		require.NotNil(t, outcome.Failure, path)
		assert.Contains(t, outcome.Failure.Message, path)
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	for script, kind := range map[string]Kind{
		`echo '{"type":"result","is_error":true,"result":"Not logged in"}'`: Login,
		`echo '{"type":"result","is_error":true,"api_error_status":429}'`:   RateLimit,
		`echo '{"type":"result","subtype":"error_max_budget_usd"}'; exit 1`: OverBudget,
		`echo broken >&2; exit 2`: Crash,
		`exit 0`:                  Crash,
	} {
		failure := standIn(t, script).Run(t.Context(), Job{}).Failure
		require.NotNil(t, failure, script)
		assert.Equal(t, kind, failure.Kind, script)
	}
}

func TestAHungAgentIsStopped(t *testing.T) {
	agent := standIn(t, "sleep 600")
	assert.Equal(t, Timeout, agent.Run(t.Context(), Job{Timeout: time.Millisecond}).Failure.Kind)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, Interrupted, agent.Run(ctx, Job{}).Failure.Kind)
}

func TestAProjectCannotChooseTheProgram(t *testing.T) {
	project := filepath.Dir(standIn(t, answerOK).Path)
	t.Setenv("PATH", project)
	_, err := Find("claude-code")
	require.NoError(t, err)

	require.NoError(t, os.Mkdir(filepath.Join(project, ".git"), 0o755))
	t.Chdir(project)
	_, err = Find("claude-code")
	assert.Equal(t, fault.NoProgram, fault.CodeOf(err))
}

func TestAChildInItsOwnSessionIsEnded(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))

	// The pipe reaches its end when the child, which holds it open, is gone.
	said := make(chan string)
	go func() {
		data, _ := os.ReadFile(pipe)
		said <- string(data)
	}()

	script := `setsid sh -c 'touch up; sleep 20; echo survived' >"$PIPE" 2>&1 &
until [ -e up ]; do sleep 0.1; done; sleep 0.1; ` + answerOK
	require.Nil(t, standIn(t, script).Run(t.Context(), Job{Env: []string{"PIPE=" + pipe}}).Failure)
	assert.Empty(t, <-said)
}
