// Package app holds what every command is given: the streams, the openers of
// the project and its stores, the printer, the picker and the editor.
//
// Nothing is opened until a command asks for it, because hooks run shelf on
// every prompt.
package app

import (
	"os"
	"regexp"
	"sync"

	"golang.org/x/term"

	"github.com/shelf-skills/shelf/registry"
)

// An App holds what commands share: the streams and the common flags.
type App struct {
	Typed []string // the arguments and the flags' values

	Stdin, Stdout, Stderr *os.File

	Directory string
	JSON      bool
	Global    bool
	Network   registry.Options
	Registry  string

	Started  bool      // the command line was accepted
	Reported bool      // a JSON result is on stdout already
	Changing bool      // the command can change the project
	located  sync.Once // the project is named only once
	progress progressLine

	GlobalCommands *regexp.Regexp // nil without --global
}

func New() *App { return &App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr} }

func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Interactive reports whether there is a person to ask.
func (a *App) Interactive() bool { return !a.JSON && IsTerminal(a.Stdin) && IsTerminal(a.Stderr) }

// EnterDirectory obeys -C.
func (a *App) EnterDirectory() error {
	if a.Directory == "" {
		return nil
	}
	return os.Chdir(a.Directory)
}
