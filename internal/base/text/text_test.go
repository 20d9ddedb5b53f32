package text

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecodeFollowsTheByteOrderMark(t *testing.T) {
	for _, saved := range []string{"a字", "\xEF\xBB\xBFa字", "\xFF\xFEa\x00\x57\x5B", "\xFE\xFF\x00a\x5B\x57"} {
		assert.Equal(t, "a字", Decode([]byte(saved)), "%q", saved)
	}
}

func TestPrintableDisarmsEscapes(t *testing.T) {
	assert.Equal(t, "a\\u001b[2J\\u202eb\n\t字\\u000d", Printable("a\x1b[2J\u202eb\r\n\t字\r"))
	assert.Equal(t, "one two", Line(" one\n two\u2028"))
}

func TestShellWord(t *testing.T) {
	assert.Equal(t, "./skills/周报", ShellWord("./skills/周报"))
	assert.Equal(t, `'it'\''s $(x)'`, ShellWord("it's $(x)"))
}

func TestNearest(t *testing.T) {
	names := []string{"list", "lint", "install", "frozen", "release-notes", "周报生成"}
	for typed, want := range map[string][]string{
		"lsit": {"list"}, "lit": {"list", "lint"}, "ISNTALL": {"install"}, "notes": {"release-notes"},
		"frozen-lockfile": {"frozen"}, "周报生产": {"周报生成"}, "x": nil, "": nil, "publish": nil,
	} {
		assert.Equal(t, want, Nearest(typed, names), typed)
	}
}
