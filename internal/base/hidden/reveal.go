package hidden

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Reveal writes each hidden character like <U+202E>. A line whose hidden
// characters spell words ends with those words, so line numbers stay the same.
func Reveal(s string) string {
	var out strings.Builder
	for content := range strings.Lines(s) {
		line := scanLine(content)
		if len(line.hidden) == 0 {
			out.WriteString(content)
			continue
		}

		out.WriteString(line.marked(0, len(line.runes)))
		if spelled := line.spelled(); spelled != "" {
			fmt.Fprintf(&out, " <hidden text: %+q>", spelled)
		}

		ending := content[len(strings.TrimRight(content, "\r\n")):]
		out.WriteString(ending)
	}
	return out.String()
}

// RevealFile is [Reveal] for a file, which may be UTF-16. isText is false for a
// binary file. A stray zero byte does not keep a script from being read.
func RevealFile(name string, data []byte) (revealed string, isText bool) {
	data = asUTF8(data)
	readable := utf8.Valid(data) || bytes.HasPrefix(data, []byte("#!"))
	if isBinary(name, data) && !readable {
		return "", false
	}
	return Reveal(string(data)), true
}
