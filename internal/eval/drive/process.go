package drive

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	maxStream = 64 << 20        // bytes kept of stdout, and of stderr
	grace     = 2 * time.Second // for an agent to end its own children
)

// An exit is how a process ended.
type exit struct {
	stdout, stderr string
	err            error
}

// execute runs a program until it ends or ctx does, and then ends all that it started.
func execute(ctx context.Context, program string, call invocation, at folders) exit {
	var stdout, stderr boundedBuffer
	cmd := exec.CommandContext(ctx, program, call.args...)
	cmd.Dir, cmd.WaitDelay = at.work, grace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(call.stdin), &stdout, &stderr
	path := append([]string{at.bin()}, userPath()...)
	cmd.Env = append(inherited(cmd.Environ()), "TMPDIR="+at.temp, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
	cmd.Env = append(cmd.Env, call.env...)
	ownGroup(cmd)

	err := cmd.Run()
	if cmd.Process != nil {
		endChildren(cmd.Process, at.root)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // the agent finished, and a child held its output open
	}
	return exit{stdout: stdout.kept.String(), stderr: stderr.kept.String(), err: err}
}

// inherited drops what ties a process to the project, or to an agent that started shelf.
func inherited(environment []string) []string {
	dropped := []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE",
		"CODEX_THREAD_ID", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OLDPWD"}
	return slices.DeleteFunc(environment, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
}

// userFolder returns the folder that a variable names, or else the one in the user's home.
func userFolder(variable, usual string) string {
	if dir := os.Getenv(variable); dir != "" {
		absolute, _ := filepath.Abs(dir)
		return absolute
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, usual)
}

type boundedBuffer struct{ kept strings.Builder }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	b.kept.Write(data[:min(len(data), maxStream-b.kept.Len())])
	return len(data), nil
}
