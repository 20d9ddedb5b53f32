package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// print writes a command's result to stdout: result itself under --json, else
// whatever render writes. Text goes only through a [page], which disarms it.
func (a *app) print(result any, render func(*page)) error {
	a.clearProgress()
	if a.json {
		a.reported = true
		encoder := json.NewEncoder(a.stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}

	p := newPage(a.stdout)
	render(p)
	return p.out.Flush()
}

// warn writes a warning to stderr.
func (a *app) warn(format string, args ...any) {
	a.aside(yellow, "warning: ", fmt.Sprintf(format, args...))
}

// note tells the user something on stderr that is neither result nor warning.
func (a *app) note(format string, args ...any) { a.aside(plain, "", fmt.Sprintf(format, args...)) }

func (a *app) aside(color style, label, message string) {
	a.clearProgress()
	p := newPage(a.stderr)
	p.styled(color, label)
	p.line("%s", strings.ReplaceAll(a.scoped(message), "\n", "\n  "))
	_ = p.out.Flush() // nowhere is left to report it
}

type errorReport struct {
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Hint    string `json:"hint"`
	} `json:"error"`
}

// printError keeps stdout to one JSON document: after a result, it uses stderr.
func (a *app) printError(err error) {
	// Any command may be given an address by mistake, and quote it.
	message, hint := address.Mask(err.Error(), a.typed...), address.Mask(fault.Hint(err), a.typed...)

	if a.json && !a.reported {
		var report errorReport
		report.Error.Code, report.Error.Message, report.Error.Hint = string(fault.CodeOf(err)), message, a.scoped(hint)
		if a.print(report, nil) == nil {
			return
		}
	}

	a.aside(red, "error: ", strings.TrimSpace(message))
	if hint != "" {
		a.aside(bold, "hint: ", hint)
	}
}

// A style is an ANSI graphic rendition.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// A page is buffered text output. Its write errors surface when it is flushed.
type page struct {
	out      *bufio.Writer
	terminal bool
	color    bool
}

func newPage(file *os.File) *page {
	terminal := isTerminal(file)
	return &page{bufio.NewWriter(file), terminal, terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// line writes one line.
func (p *page) line(format string, args ...any) { p.styled(plain, fmt.Sprintf(format, args...)+"\n") }

// styled writes s with no newline.
func (p *page) styled(color style, s string) {
	s = text.Printable(s)
	if p.color && color != plain {
		s = "\x1b[" + string(color) + "m" + s + "\x1b[0m"
	}
	_, _ = p.out.WriteString(s)
}

// content writes a file's bytes: exactly to a pipe, disarmed to a terminal.
func (p *page) content(data []byte) {
	if p.terminal {
		p.styled(plain, string(data))
	} else {
		_, _ = p.out.Write(data)
	}
}

// table aligns rows under a heading, each cell on one line. A heading that
// starts with ">" is that of a right-aligned column.
func (p *page) table(heading []string, rows [][]string) {
	titles := make([]string, len(heading))
	for i, title := range heading {
		titles[i] = strings.TrimPrefix(title, ">")
	}

	rows = append([][]string{titles}, rows...)
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i := range row {
			row[i] = text.Line(row[i])
			widths[i] = max(widths[i], columns(row[i]))
		}
	}

	color := dim
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-columns(cell))
			if titles[i] != heading[i] {
				cell, padding = padding+cell, ""
			}
			line.WriteString(cell + padding + "  ")
		}

		p.styled(color, strings.TrimRight(line.String(), " "))
		p.line("")
		color = plain
	}
}

// columns is the room that s takes in a terminal.
func columns(s string) int {
	n := 0
	for _, r := range s {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}
