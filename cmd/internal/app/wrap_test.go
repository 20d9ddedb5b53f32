package app

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWrap(t *testing.T) {
	for s, want := range map[string][]string{
		"":                 {""},
		"one little word":  {"one little", "word"},
		"a release-notes":  {"a", "release-", "notes"},
		"host/team/skills": {"host/team/", "skills"},
		"每周写一份周报":          {"每周写一份", "周报"},
	} {
		assert.Equal(t, want, wrap(s, 10), s)
	}
}

func TestMessagesBreakBetweenWords(t *testing.T) {
	const message = "it has pdf, internal-comms\nrun: shelf add internal-comms"

	assert.Equal(t, "it has pdf,\n  internal-comms\n  run: shelf add internal-comms", layOutMessage(message, 6, 26))
	assert.Equal(t, "it has pdf, internal-comms\n  run: shelf add internal-comms", layOutMessage(message, 6, 0))
}

func TestPageWrapsOnlyToATerminal(t *testing.T) {
	render := func(width int) string {
		var out strings.Builder
		p := &Page{out: bufio.NewWriter(&out), width: width}
		p.Table([]string{"NAME", "NOTES"}, [][]string{{"pdf", "edited; required by release-notes"}})
		p.Wrapped("files  ", "SKILL.md, forms.md, reference.md")
		require.NoError(t, p.out.Flush())
		return out.String()
	}

	assert.Equal(t, "NAME  NOTES\npdf   edited; required by\n      release-notes\nfiles  SKILL.md, forms.md,\n       reference.md\n", render(30))
	assert.Equal(t, "NAME  NOTES\npdf   edited; required by release-notes\nfiles  SKILL.md, forms.md, reference.md\n", render(0))
}
