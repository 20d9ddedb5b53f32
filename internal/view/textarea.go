package view

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// toTextarea returns a file as a form shows it.
func toTextarea(data []byte) string { return text.LF(text.Decode(data)) }

// fitsTextarea reports whether a file would come back from a browser unharmed.
// A browser replaces a NUL, a bare carriage return and bytes that are not text.
func fitsTextarea(data []byte) bool {
	shown := toTextarea(data)
	if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x00\r") {
		return false
	}

	returned, err := fromTextarea(shown, data)
	return err == nil && bytes.Equal(returned, data)
}

// fromTextarea gives typed text the encoding and line endings of the file that it
// replaces, since a browser sends UTF-8 with CRLF whatever it was given.
func fromTextarea(typed string, original []byte) ([]byte, error) {
	before := text.Decode(original)
	usual := "\n"
	if 2*strings.Count(before, "\r\n") > strings.Count(before, "\n") {
		usual = "\r\n"
	}

	// A file may mix both endings, so each line that stays keeps its own.
	asWritten := map[string][]string{}
	for line := range strings.Lines(before) {
		plain := text.LF(line)
		asWritten[plain] = append(asWritten[plain], line)
	}

	var after strings.Builder
	for line := range strings.Lines(text.LF(typed)) {
		if same := asWritten[line]; len(same) > 0 {
			after.WriteString(same[0])
			asWritten[line] = same[1:]
		} else {
			after.WriteString(strings.Replace(line, "\n", usual, 1))
		}
	}

	return text.EncodingOf(original).NewEncoder().Bytes([]byte(after.String()))
}
