package cli

import (
	"os"
	"regexp"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

// An app holds what commands share: the streams and the common flags.
type app struct {
	typed []string // the arguments and the flags' values

	stdin, stdout, stderr *os.File

	directory string
	json      bool
	global    bool
	network   registry.Options
	registry  string

	started  bool      // the command line was accepted
	reported bool      // a JSON result is on stdout already
	changing bool      // the command can change the project
	located  sync.Once // the project is named only once
	progress progressLine

	globalCommands *regexp.Regexp // nil without --global
}

func newApp() *app { return &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr} }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// interactive reports whether there is a person to ask.
func (a *app) interactive() bool { return !a.json && isTerminal(a.stdin) && isTerminal(a.stderr) }

func (a *app) globalFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.global, "global", "g", false, "work on your own skills, in your home folder")
}

// networkFlags configure [app.client].
func (a *app) networkFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.network.PlainHTTP, "plain-http", false, "reach registries without TLS")
	cmd.Flags().StringVar(&a.network.CAFile, "ca-file", "", "also trust the certificate authority in `FILE` (or set SHELF_CA_FILE)")
}

// warnUninstalled says when the lock holds skills that are not on disk.
func (a *app) warnUninstalled() {
	project, err := a.project()
	if err != nil {
		return
	}

	if missing, err := project.Missing(); err != nil {
		a.warn("%v", err)
	} else if len(missing) > 0 {
		a.warn("locked but not installed yet: %s; run: shelf install", text.Some(missing, 5))
	}
}

// enterDirectory obeys -C.
func (a *app) enterDirectory() error {
	if a.directory == "" {
		return nil
	}
	return os.Chdir(a.directory)
}
