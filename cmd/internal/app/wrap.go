package app

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// columnGap separates the columns of a table.
const columnGap = "  "

// Wrapped writes a dim label and then s as one paragraph. On a terminal it
// breaks between words, and later lines start under the first.
func (p *Page) Wrapped(label, s string) {
	indent := columns(label)
	for _, line := range wrap(text.Line(s), p.width-indent) {
		if label != "" {
			p.Styled(Dim, label)
		}
		p.Line("%s", line)
		label = strings.Repeat(" ", indent)
	}
}

// layOutMessage indents the later lines of a message that starts at column used,
// and breaks it between words if width is positive. A path or a line that names
// a command stays whole, so that it can be copied.
func layOutMessage(message string, used, width int) string {
	const indent = "  "

	var out strings.Builder
	for n, line := range strings.Split(message, "\n") {
		if n > 0 {
			out.WriteString("\n" + indent)
			used = len(indent)
		}

		mayBreak := width > 0 && !strings.Contains(line, "shelf ")
		for i, word := range strings.Split(line, " ") {
			switch {
			case i == 0:
			case mayBreak && used+1+columns(word) > width:
				out.WriteString("\n" + indent)
				used = len(indent)
			default:
				out.WriteString(" ")
				used++
			}

			out.WriteString(word)
			used += columns(word)
		}
	}
	return out.String()
}

// wrap breaks s into lines of at most width columns, if width is positive.
func wrap(s string, width int) []string {
	var lines []string
	for width > 0 && columns(s) > width {
		end := lineEnd(s, width)
		lines = append(lines, s[:end])
		s = strings.TrimLeft(s[end:], " ")
		if s == "" {
			return lines
		}
	}
	return append(lines, s)
}

// lineEnd finds where to break s: at the last space that fits, or else after a
// separator such as a path's slash, or else at the edge.
func lineEnd(s string, width int) int {
	edge, used := len(s), 0
	for i, r := range s {
		used += columns(string(r))
		if used > width && i > 0 {
			edge = i
			break
		}
	}

	if space := strings.LastIndexByte(s[:min(edge+1, len(s))], ' '); space > 0 {
		return space
	}
	if separator := strings.LastIndexAny(s[:edge], `/\-`); separator > 0 {
		return separator + 1
	}
	return edge
}

// fitColumns narrows a table's widths until it fits in limit columns, if limit
// is positive. Prose gives way first, so that names and paths stay whole.
func fitColumns(widths []int, rows [][]string, limit int) {
	const narrowestProse, narrowest = 20, 10

	if limit <= 0 {
		return
	}

	excess := len(columnGap)*(len(widths)-1) - limit
	wholeWords := make([]int, len(widths))
	for i, width := range widths {
		excess += width
		wholeWords[i] = narrowestProse
	}

	for _, row := range rows {
		for i, cell := range row {
			for word := range strings.FieldsSeq(cell) {
				wholeWords[i] = max(wholeWords[i], columns(word))
			}
		}
	}

	for _, floors := range [][]int{wholeWords, slices.Repeat([]int{narrowest}, len(widths))} {
		for ; excess > 0; excess-- {
			widest := widestAbove(widths, floors)
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
}

// widestAbove returns the widest column that is above its floor, or -1.
func widestAbove(widths, floors []int) int {
	widest := -1
	for i, width := range widths {
		if width > floors[i] && (widest < 0 || width >= widths[widest]) {
			widest = i
		}
	}
	return widest
}

// wrapRow turns a row into the lines that it takes at these widths.
func wrapRow(row []string, widths []int) [][]string {
	var lines [][]string
	for i, cell := range row {
		for n, part := range wrap(cell, widths[i]) {
			if n == len(lines) {
				lines = append(lines, make([]string, len(row)))
			}
			lines[n][i] = part
		}
	}
	return lines
}
