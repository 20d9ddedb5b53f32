// Package app holds what every command is given: the streams, the openers of
// the project and its stores, the printer, the picker and the editor.
//
// Nothing is opened until a command asks for it, because hooks run shelf on
// every prompt.
package app

import (
	"bufio"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/shelf-skills/shelf/registry"
)

// An App holds what commands share: the streams and the common flags.
type App struct {
	Stdin, Stdout, Stderr *os.File

	// The flags that decide what is opened, and how results are printed.
	Directory string
	JSON      bool
	Global    bool
	Network   registry.Options
	Registry  string

	Typed    []string // the arguments and flag values, whose passwords are masked in errors
	Started  bool     // the command line was accepted
	Reported bool     // stdout already holds a result, so errors go to stderr
	Changing bool     // the command can change the project

	GlobalCommands []string // the commands that take --global, if it was given

	located  sync.Once // the project is named only once
	progress progressLine
	answers  *bufio.Scanner // reads Stdin for Ask
}

// New returns an App on the process's own streams.
func New() *App { return &App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr} }

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Interactive reports whether there is a person to ask.
func (a *App) Interactive() bool { return !a.JSON && IsTerminal(a.Stdin) && IsTerminal(a.Stderr) }

// EnterDirectory changes to the folder that -C names, if any.
func (a *App) EnterDirectory() error {
	if a.Directory == "" {
		return nil
	}
	return os.Chdir(a.Directory)
}
