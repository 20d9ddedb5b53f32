package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// A program is an installed agent, run with the user's own login and no tools.
type program struct {
	name, path, model string
	protocol          agent.Protocol
}

func openProgram(command agent.Program, model string) (speaker, error) {
	name := command.Name
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fault.New(fault.NoProgram, "%s is not on PATH", name).WithHint("install it, or use --request and --answer")
	}
	return program{name: name, path: path, model: model, protocol: command.Protocol}, nil
}

func (p program) reply(ctx context.Context, request Request) (string, error) {
	// Run it in an empty folder, so that it loads no project's hooks or instructions.
	dir, err := os.MkdirTemp("", "shelf-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)

	switch p.protocol {
	case agent.ClaudePrint:
		return p.claude(ctx, dir, request)
	case agent.CodexExec:
		return p.codex(ctx, dir, request)
	default:
		return "", fmt.Errorf("shelf does not know how to run %s", p.name)
	}
}

func (p program) claude(ctx context.Context, dir string, request Request) (string, error) {
	// A command line is too short for long instructions, above all on Windows.
	if err := os.WriteFile(filepath.Join(dir, "system.txt"), []byte(request.System), 0o600); err != nil {
		return "", err
	}

	args := []string{"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
		"--output-format", "json", "--system-prompt-file", "system.txt"}
	if request.Schema != nil {
		args = append(args, "--json-schema", string(request.Schema))
	}

	stdout, stderr, err := p.run(ctx, dir, request.Prompt, args)

	var result struct {
		Subtype, Result string
		Failed          bool            `json:"is_error"`
		Status          int             `json:"api_error_status"`
		Answer          json.RawMessage `json:"structured_output"`
	}

	unreadable := json.Unmarshal([]byte(stdout), &result) != nil
	if err != nil || unreadable || result.Failed || strings.HasPrefix(result.Subtype, "error") {
		said := cmp.Or(result.Result, result.Subtype, outputTail(stdout), outputTail(stderr))
		return "", p.explain(request, result.Status, said, err)
	}

	if request.Schema == nil {
		return result.Result, nil
	}
	return string(result.Answer) + "\n" + result.Result, nil
}

func (p program) codex(ctx context.Context, dir string, request Request) (string, error) {
	args := []string{"exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only",
		"-c", "features.shell_tool=false", "-c", "web_search=disabled",
		"-c", "features.view_image=false", "-c", "features.multi_agent=false", "-c", "features.goals=false"}
	if request.Schema != nil {
		if err := os.WriteFile(filepath.Join(dir, "schema.json"), request.Schema, 0o600); err != nil {
			return "", err
		}
		args = append(args, "--output-schema", "schema.json")
	}

	prompt := request.System + "\n\n" + request.Prompt
	stdout, stderr, err := p.run(ctx, dir, prompt, append(args, "-o", "answer.json", "-"))
	if err != nil {
		// Codex echoes the prompt, whose words must not be taken for the cause.
		stderr = strings.Replace(stderr, strings.TrimSpace(prompt), "", 1)
		if start := strings.LastIndex(stderr, "ERROR: "); start >= 0 {
			stderr = stderr[start+len("ERROR: "):]
		}
		return "", p.explain(request, 0, cmp.Or(outputTail(stderr), outputTail(stdout)), err)
	}

	answer, _ := os.ReadFile(filepath.Join(dir, "answer.json")) // it is on stdout too
	return cmp.Or(string(answer), stdout), nil
}

func (p program) run(ctx context.Context, dir, prompt string, args []string) (stdout, stderr string, err error) {
	if p.model != "" {
		args = slices.Insert(args, 1, "--model", p.model)
	}

	var output, progress strings.Builder
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), &output, &progress

	// This run is no part of the Claude Code session that may have started shelf.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CLAUDECODE=") })

	err = cmd.Run()
	return output.String(), progress.String(), err
}

// explain names the cause of a failed run. The program has already waited for a busy server.
func (p program) explain(request Request, status int, said string, exit error) error {
	if said == "" && exit != nil {
		said = exit.Error()
	}

	failed := newFailure(p.name, status, said, "")
	overWindow := failed.cause == overCap && failed.namesWindow()
	if failed.cause == tooLong || overWindow {
		return newWindowError(failed.window, Estimate(request.System+request.Prompt))
	}
	return failed.explain("run " + p.name + " once by hand, to see that it is logged in")
}

// outputTail returns the end of a program's output, where the cause of a failure is.
func outputTail(output string) string {
	output = strings.TrimSpace(output)
	return strings.ToValidUTF8(output[max(len(output)-300, 0):], "")
}
