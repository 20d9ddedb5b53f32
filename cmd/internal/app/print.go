package app

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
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
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Hint    string `json:"hint"`
	} `json:"error"`
}

// PrintError writes err and its hint. Under --json they go to stdout, unless a
// result is there already, so that stdout holds one JSON document.
func (a *App) PrintError(err error) {
	// Any command may be given an address by mistake, and quote it.
	message, hint := address.Mask(err.Error(), a.Typed...), address.Mask(fault.Hint(err), a.Typed...)

	if a.JSON && !a.Reported {
		var report errorReport
		report.Error.Code, report.Error.Message, report.Error.Hint = string(fault.CodeOf(err)), message, a.Scoped(hint)
		if a.Print(report, nil) == nil {
			return
		}
	}

	a.writeStderr(Red, "error: ", strings.TrimSpace(message))
	if hint != "" {
		a.writeStderr(Bold, "hint: ", hint)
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
