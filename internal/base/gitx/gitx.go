// Package gitx runs git inside a project, which may be an untrusted clone.
package gitx

import (
	"context"
	"os/exec"
)

// Command prepares git in dir. A clone can bring a folder that passes for a
// repository, whose settings name programs to run; git is told to ignore it.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"}, args...)...)
	cmd.Dir = dir
	return cmd
}
