package app

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Print writes a command's result to stdout: result itself under --json, else
// whatever render writes. Text goes through a [Page], which escapes control characters.
func (a *App) Print(result any, render func(*Page)) error {
	a.clearProgress()
	if a.JSON {
		a.Reported = true
		encoder := json.NewEncoder(a.Stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}

	p := newPage(a.Stdout)
	render(p)
	return p.out.Flush()
}

// Warn writes a warning to stderr.
func (a *App) Warn(format string, args ...any) {
	a.writeStderr(Yellow, "warning: ", fmt.Sprintf(format, args...))
}

// Note tells the user something on stderr that is neither result nor warning.
func (a *App) Note(format string, args ...any) {
	a.writeStderr(Plain, "", fmt.Sprintf(format, args...))
}

func (a *App) writeStderr(color Style, label, message string) {
	a.clearProgress()
	p := newPage(a.Stderr)
	p.Styled(color, label)
	p.Line("%s", layOutMessage(a.Scoped(message), columns(label), p.width))
	_ = p.out.Flush() // nowhere is left to report it
}

type errorReport struct {
	Error *Failure `json:"error"`
}

// PrintError writes err and its hint. Under --json they go to stdout, unless a
// result is there already, so that stdout holds one JSON document.
func (a *App) PrintError(err error) {
	failure := a.Failure(err)
	if a.JSON && !a.Reported && a.Print(errorReport{failure}, nil) == nil {
		return
	}
	a.printFailure("", failure)
}

// printFailure writes to stderr, with where before the message.
func (a *App) printFailure(where string, failure *Failure) {
	a.writeStderr(Red, "error: ", where+strings.TrimSpace(failure.Message))
	if failure.Hint != "" {
		a.writeStderr(Bold, "hint: ", failure.Hint)
	}
}

// MinuteFormat is the layout of times that are shown to the minute.
const MinuteFormat = "2006-01-02 15:04"

// WarnAll writes each warning to stderr.
func (a *App) WarnAll(warnings []string) {
	for _, warning := range warnings {
		a.Warn("%s", warning)
	}
}
