// Package text turns bytes into text, and keeps untrusted text harmless
// in a terminal or a one-line listing.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// Decode reads data as UTF-8, or as what its byte order mark says, and drops
// the mark. Line endings and invalid UTF-8 are left for the caller to judge.
func Decode(data []byte) string {
	const lowestMark = 0xEF // no byte order mark starts with a lower byte
	if len(data) == 0 || data[0] < lowestMark {
		return string(data)
	}

	// Neither decoder fails: a broken UTF-16 pair becomes U+FFFD.
	decoded, _, _ := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	return string(decoded)
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, encoding.BOMOverride(transform.Nop))
}

// LF turns CRLF line endings into LF.
func LF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// EndsLinesInCR reports text whose lines end in a bare carriage return, which
// agents and git read as one line.
func EndsLinesInCR(s string) bool { return strings.Count(s, "\r") > 1 && !strings.Contains(s, "\n") }

var escapeSequence = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])`)

// Unstyled drops a terminal's colour codes and other escape sequences.
func Unstyled(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return escapeSequence().ReplaceAllString(s, "")
}

// Printable spells out what a terminal would obey instead of showing:
// control characters other than newline and tab, and direction overrides.
func Printable(s string) string {
	if isPlainASCII(s) {
		return s
	}

	s = strings.ToValidUTF8(LF(s), "\uFFFD")
	if !strings.ContainsFunc(s, controlsTerminal) {
		return s
	}

	var out strings.Builder
	for _, r := range s {
		if controlsTerminal(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isPlainASCII reports whether s has only newlines, spaces and visible ASCII, as most text does.
func isPlainASCII(s string) bool {
	for i := range len(s) {
		if (s[i] < ' ' || s[i] > '~') && s[i] != '\n' {
			return false
		}
	}
	return true
}

func controlsTerminal(r rune) bool {
	control := unicode.IsControl(r) && r != '\n' && r != '\t'
	directionOverride := r >= 0x202A && r <= 0x202E
	directionIsolate := r >= 0x2066 && r <= 0x2069
	return control || directionOverride || directionIsolate
}

// Line folds s onto one printable line.
func Line(s string) string {
	if isPlainASCII(s) && !strings.Contains(s, "\n") && !strings.Contains(s, "  ") {
		return strings.Trim(s, " ")
	}
	return Printable(strings.Join(strings.Fields(s), " "))
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists up to limit items, and counts the rest.
func Some(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// ShellWord quotes s, where needed, for a command that a hint suggests.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
