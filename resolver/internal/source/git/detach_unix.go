//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach gives git a session with no terminal, so that ssh cannot ask on one
// either, and so that its helpers can be ended with it.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
