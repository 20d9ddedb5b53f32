//go:build !unix

package drive

import (
	"os"
	"os/exec"
	"strconv"
)

// ownGroup makes a cancelled command end its whole tree.
func ownGroup(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

// endChildren does nothing: Windows finds a tree only while its root lives.
func endChildren(*os.Process, string) {}
