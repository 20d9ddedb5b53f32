// Package markdown tells code blocks from prose for code that reads Markdown
// line by line.
package markdown

import "strings"

// ParseFence splits a line such as "```go" into its marks and the text after
// them. marks is empty if the line is not a fence. Indentation is ignored.
func ParseFence(line string) (marks, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}

	rest := strings.TrimLeft(line, line[:1])
	inlineCode := line[0] == '`' && strings.Contains(rest, "`")
	if inlineCode {
		return "", ""
	}
	return strings.TrimSuffix(line, rest), strings.TrimSpace(rest)
}

// A Fence tracks whether a document is inside a fenced code block. The zero
// value is outside one.
type Fence struct{ marks string }

// Scan takes the next line, and reports whether it is part of a code block.
// The opening and closing fences count as part of it.
func (f *Fence) Scan(line string) bool {
	marks, info := ParseFence(line)
	if !f.IsOpen() {
		f.marks = marks
		return f.IsOpen()
	}

	closes := strings.HasPrefix(marks, f.marks) && info == ""
	if closes {
		f.marks = ""
	}
	return true
}

// IsOpen reports whether the lines so far leave a code block open.
func (f *Fence) IsOpen() bool { return f.marks != "" }

// Marks returns the line that would close the open block, or "".
func (f *Fence) Marks() string { return f.marks }
