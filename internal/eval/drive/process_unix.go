//go:build unix

package drive

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// ownGroup lets one signal reach the agent and its children.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}

// endChildren kills what is left of the agent's group. Agents also start commands
// in groups of their own: where there is /proc, those are known by the run's
// folder in the environment that they inherited.
func endChildren(agent *os.Process, root string) {
	_ = syscall.Kill(-agent.Pid, syscall.SIGKILL)

	mark := []byte("=" + root + "/")
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		environment, _ := os.ReadFile(path)
		pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if err == nil && bytes.Contains(environment, mark) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
