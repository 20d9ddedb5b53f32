package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// maxOutput bounds a listing: a tiny repository can describe billions of paths.
const maxOutput = 128 << 20

// A call is one run of git.
type call struct {
	repository string // "" for none, which also keeps git from finding one around it
	args       []string
	remote     *remote // nil if it uses no transport
}

// interactive reports whether someone is there to answer git's questions.
func interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// environment leaves out what points git at another repository, as it is when
// shelf runs in a git hook. Settings stay, since they may carry credentials.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		switch strings.ToUpper(name) {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
			"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
			"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_INTERNAL_SUPER_PREFIX",
			"GIT_CONFIG", "GIT_DEFAULT_HASH", "GIT_FLUSH":
			return true
		}
		return false
	})
}

func (k call) command(ctx context.Context, dir string) *exec.Cmd {
	settings := []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
		"fetch.writeCommitGraph=false", "init.defaultObjectFormat=sha1",
		"fetch.unpackLimit=1", // one file to write, and progress to watch
	}

	protocols := ""
	if k.remote != nil {
		settings, protocols = append(settings, k.remote.settings...), k.remote.protocols
	}

	args := []string{"--git-dir=" + cmp.Or(k.repository, "none"), "--no-replace-objects"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}

	cmd := exec.CommandContext(ctx, "git", append(args, k.args...)...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = append(environment(), "LC_ALL=C", "GIT_ALLOW_PROTOCOL="+protocols)
	if !k.mayPrompt() {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
		detach(cmd)
	}
	return cmd
}

func (k call) mayPrompt() bool { return k.remote != nil && interactive() }

// run returns what git prints. If git exits with an error, the error is a *failure.
func (c *Client) run(ctx context.Context, k call) (string, error) {
	dir, err := c.addProcess()
	if err != nil {
		return "", err
	}
	defer c.running.Done()

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.closed, func() { cancel(nil) })()

	alive := func() {}
	if k.remote != nil && !k.mayPrompt() { // silence may be someone typing a password
		timer := time.AfterFunc(k.remote.idle, func() { cancel(k.remote.stalled()) })
		defer timer.Stop()
		alive = func() { timer.Reset(k.remote.idle) }
	}

	var stdout strings.Builder
	var stderr []byte
	cmd := k.command(ctx, dir)
	cmd.Env = append(cmd.Env, c.settings...)
	cmd.Stdout = writerFunc(func(data []byte) {
		alive()
		if stdout.Len() > maxOutput {
			cancel(fault.New(fault.OverLimit, "the repository's listing is larger than the limit of %s", fsx.Size(maxOutput)))
			return
		}
		stdout.Write(data)
	})

	cmd.Stderr = writerFunc(func(data []byte) {
		const kept = 4096

		alive()
		stderr = append(stderr[max(len(stderr)-kept, 0):], data...)
	})

	err = cmd.Run()
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.New(fault.NoGit, "this source needs git, which is not installed or not on PATH").WithHint("install git, and run it again")
	case exited:
		return "", &failure{cmp.Or(summarizeStderr(stderr), fmt.Sprintf("git %s: %v", k.args[0], err))}
	case errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection of the user's holds the pipes
		err = nil
	}

	return stdout.String(), err
}

type writerFunc func([]byte)

func (s writerFunc) Write(data []byte) (int, error) {
	s(data)
	return len(data), nil
}

// A failure is git's own message when it exits with an error.
type failure struct{ message string }

func (f *failure) Error() string { return f.message }

func (f *failure) mentions(phrases ...string) bool {
	message := strings.ToLower(f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// summarizeStderr puts git's messages on one line, without progress and general advice.
func summarizeStderr(stderr []byte) string {
	var messages []string
	for line := range bytes.Lines(stderr) {
		message := strings.TrimSpace(string(line))
		if message == "" && len(messages) > 0 {
			break
		}
		if message != "" && !strings.Contains(message, "\r") && !strings.HasSuffix(message, "done.") {
			messages = append(messages, strings.TrimPrefix(strings.TrimPrefix(message, "fatal: "), "error: "))
		}
	}
	return text.Line(strings.Join(messages, "; "))
}
