package view

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTypedTextKeepsTheFilesEncodingAndLineEndings(t *testing.T) {
	const typed = "a\r\nnew\r\nb\r\n"

	for name, c := range map[string]struct{ original, want string }{
		"LF":     {"a\nb\n", "a\nnew\nb\n"},
		"CRLF":   {"a\r\nb\r\n", "a\r\nnew\r\nb\r\n"},
		"mixed":  {"a\r\nb\n", "a\r\nnew\nb\n"},
		"empty":  {"", "a\nnew\nb\n"},
		"BOM":    {"\xef\xbb\xbfa\n", "\xef\xbb\xbfa\nnew\nb\n"},
		"UTF-16": {"\xff\xfea\x00\n\x00", "\xff\xfea\x00\n\x00n\x00e\x00w\x00\n\x00b\x00\n\x00"},
	} {
		got, err := fromTextarea(typed, []byte(c.original))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, string(got), name)
		assert.True(t, fitsTextarea([]byte(c.original)), name)
	}
}

func TestWhatABrowserWouldChangeDoesNotFit(t *testing.T) {
	for _, data := range []string{"a\x00b", "a\rb", "caf\xe9", "\xff\xfe\x00\xd8a\x00"} {
		assert.False(t, fitsTextarea([]byte(data)), "%q", data)
	}
}
