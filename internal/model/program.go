package model

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/text"
)

// A program is an installed agent, run with the user's own login and no tools.
type program struct{ name, path, model string }

func openProgram(name, model string) (speaker, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fault.New("no_program", "%s is not on PATH", name).WithHint("install it, or use --request and --answer")
	}
	return program{name, path, model}, nil
}

func (p program) reply(ctx context.Context, request Request) (string, error) {
	// An empty folder has no hooks or instructions to pick up.
	dir, err := os.MkdirTemp("", "shelf-model-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if p.name == "codex" {
		return p.codex(ctx, dir, request)
	}
	output, err := p.run(ctx, dir, request.Prompt, "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
		"--output-format", "json", "--json-schema", string(request.Schema), "--system-prompt", request.System)
	if err != nil {
		return "", err
	}
	var result struct {
		Subtype, Result string
		Failed          bool            `json:"is_error"`
		Answer          json.RawMessage `json:"structured_output"`
	}
	if json.Unmarshal([]byte(output), &result) != nil || result.Failed || strings.HasPrefix(result.Subtype, "error") {
		return "", unfinished(text.Inert(cmp.Or(result.Result, result.Subtype, output), 300))
	}
	return string(result.Answer) + "\n" + result.Result, nil
}

func (p program) codex(ctx context.Context, dir string, request Request) (string, error) {
	if err := os.WriteFile(filepath.Join(dir, "schema.json"), request.Schema, 0o600); err != nil {
		return "", err
	}
	output, err := p.run(ctx, dir, request.System+"\n\n"+request.Prompt, "exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only",
		"-c", "features.shell_tool=false", "-c", "web_search=disabled", "--output-schema", "schema.json", "-o", "answer.json", "-")
	answer, _ := os.ReadFile(filepath.Join(dir, "answer.json")) // it is on stdout too
	return cmp.Or(string(answer), output), err
}

func (p program) run(ctx context.Context, dir, prompt string, args ...string) (string, error) {
	if p.model != "" {
		args = append([]string{args[0], "--model", p.model}, args[1:]...)
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, p.path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(prompt), &stdout, &stderr, time.Second
	if err := cmd.Run(); err != nil {
		said := strings.TrimSpace(cmp.Or(stdout.String(), stderr.String()))
		return "", fault.New("model_failed", "%s failed (%w): %s", p.name, err, text.Inert(said[max(len(said)-300, 0):], 300)).
			WithHint("run %s once by hand, to see that it is logged in", p.name)
	}
	return stdout.String(), nil
}
