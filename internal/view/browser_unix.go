//go:build unix

package view

import (
	"os/exec"
	"syscall"
)

// detach keeps the Ctrl-C that ends the view from reaching the browser.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
