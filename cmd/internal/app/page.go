package app

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// Patch writes one file's unified diff: exactly to a pipe, and coloured and
// escaped to a terminal.
func (p *Page) Patch(patch string) {
	if !p.Terminal {
		p.Content([]byte(patch))
		return
	}

	inHeader := true
	for line := range strings.Lines(text.LF(patch)) {
		color := Plain
		switch {
		case line[0] == '@':
			color, inHeader = Dim, false
		case inHeader:
			color = Bold
		case line[0] == '+':
			color = Green
		case line[0] == '-':
			color = Red
		}

		p.Styled(color, strings.TrimSuffix(line, "\n"))
		p.Line("")
	}
}

// ShortPath returns ./rest for a path beneath the current folder, and any other path unchanged.
func ShortPath(dir string) string {
	here, _ := os.Getwd() // on failure the path stays absolute
	if rest, ok := strings.CutPrefix(dir, here+string(filepath.Separator)); ok && here != "" {
		return "./" + filepath.ToSlash(rest)
	}
	return dir
}

// Clip folds s onto a line of at most width columns.
func Clip(s string, width int) string {
	var out strings.Builder
	used := 0
	for _, r := range text.Line(s) {
		used += columns(string(r))
		if used >= width {
			return out.String() + "…"
		}
		out.WriteRune(r)
	}
	return out.String()
}

// A Style is an ANSI graphic rendition.
type Style string

const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// A Page is buffered text output. Its write errors surface when it is flushed.
type Page struct {
	out      *bufio.Writer
	Terminal bool
	color    bool
	width    int // the terminal's columns, or 0 if lines may be any length
}

func newPage(file *os.File) *Page {
	terminal := IsTerminal(file)
	colorAllowed := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	p := &Page{out: bufio.NewWriter(file), Terminal: terminal, color: terminal && colorAllowed}
	if terminal {
		p.width, _, _ = term.GetSize(int(file.Fd())) // if it is unknown, nothing is wrapped
	}
	return p
}

// Line writes one line.
func (p *Page) Line(format string, args ...any) { p.Styled(Plain, fmt.Sprintf(format, args...)+"\n") }

// Styled writes s with no newline.
func (p *Page) Styled(color Style, s string) {
	s = text.Printable(s)
	if p.color && color != Plain {
		s = "\x1b[" + string(color) + "m" + s + "\x1b[0m"
	}
	_, _ = p.out.WriteString(s)
}

// Content writes a file's bytes: exactly to a pipe, and with control characters
// escaped to a terminal.
func (p *Page) Content(data []byte) {
	if p.Terminal {
		p.Styled(Plain, string(data))
	} else {
		_, _ = p.out.Write(data)
	}
}

// Table aligns rows under a heading, and wraps cells to fit a terminal. A
// heading that starts with ">" is that of a right-aligned column.
func (p *Page) Table(heading []string, rows [][]string) {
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

	fitColumns(widths, rows, p.width)
	var lines [][]string
	for _, row := range rows {
		lines = append(lines, wrapRow(row, widths)...)
	}

	color := Dim
	for _, row := range lines {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", max(widths[i]-columns(cell), 0))
			if titles[i] != heading[i] {
				cell, padding = padding+cell, ""
			}
			line.WriteString(cell + padding + columnGap)
		}

		p.Styled(color, strings.TrimRight(line.String(), " "))
		p.Line("")
		color = Plain
	}
}

// columns returns the width of s in a terminal.
func columns(s string) int {
	n := 0
	for _, r := range s {
		if r <= unicode.MaxASCII {
			n++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}
