package page

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// What one page shows of a file.
const (
	MaxShownBytes = 1 << 20
	maxShownLines = 20_000
)

// A Line is one line of a file or of a difference.
type Line struct {
	Kind     string // hunk, add, del, or empty for context
	Old, New int    // 0 on a side that lacks the line
	Text     string
}

// Lines numbers a text for the "lines" template. It returns none if there are too many to show.
func Lines(content string) []Line {
	if strings.Count(content, "\n") > maxShownLines {
		return nil
	}

	var lines []Line
	for line := range strings.Lines(text.LF(content)) {
		lines = append(lines, Line{New: len(lines) + 1, Text: strings.TrimSuffix(line, "\n")})
	}
	return lines
}
