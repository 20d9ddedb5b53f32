//go:build !unix

package view

import "os/exec"

// detach has nothing to do, since the system starts the browser apart from the console.
func detach(*exec.Cmd) {}
