package page

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryKindOfChangeIsListed(t *testing.T) {
	before := []File{{Path: "edit", Data: []byte("a\nb\n")}, {Path: "gone", Data: []byte{0, 0xff}}, {Path: "mode"}, {Path: "same"}}
	after := []File{{Path: "edit", Data: []byte("a\nc\n")}, {Path: "mode", Exec: true}, {Path: "new"}, {Path: "same"}}
	assert.Equal(t, []Change{
		{Path: "edit", Kind: "changed", Added: 1, Removed: 1, Lines: []Line{
			{"hunk", 0, 0, "@@ -1,2 +1,2 @@"}, {"", 1, 1, "a"}, {"del", 2, 0, "b"}, {"add", 0, 2, "c"},
		}},
		{Path: "gone", Kind: "removed", Notes: []string{"A binary file, which is not compared."}},
		{Path: "mode", Kind: "changed", Notes: []string{"Now executable."}},
		{Path: "new", Kind: "added"},
	}, Compare(before, after))
}

func changedLines(change Change) []string {
	var lines []string
	for _, line := range change.Lines {
		if line.Kind == "add" || line.Kind == "del" {
			lines = append(lines, Shown(line.Text))
		}
	}
	return lines
}

func TestLargeFilesCannotCrowdOutAScript(t *testing.T) {
	large := []byte(strings.Repeat("row\n", maxShownLines+9))
	after := []File{
		{Path: "a.csv", Data: large}, {Path: "b.csv", Data: []byte("small\n")}, {Path: "SKILL.md", Data: []byte("text\n")},
		{Path: "y.sh", Data: large}, {Path: "z.sh", Data: []byte("rm -rf x\n")},
	}

	changes := Compare(nil, after, "y.sh", "z.sh")
	var order []string
	for _, change := range changes {
		order = append(order, change.Path)
	}
	require.Equal(t, []string{"y.sh", "z.sh", "SKILL.md", "a.csv", "b.csv"}, order)

	assert.Equal(t, []string{"rm -rf x"}, changedLines(changes[1]))
	assert.Equal(t, []string{"small"}, changedLines(changes[4]))
	assert.False(t, changes[0].Folded())
	assert.True(t, changes[3].Folded())
	assert.Equal(t, maxShownLines+9, changes[3].Added)
	assert.Equal(t, []string{"The page has no room for 12 lines at the end. Download the file to read on."}, changes[3].Notes)
}

func TestNoChangeLooksLikeNone(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		notes, lines  []string
	}{
		"line endings":      {"a\nb\n", "a\r\nb\r\n", []string{"Line endings changed from LF to CRLF."}, nil},
		"endings and a row": {"a\r\nb\r\n", "a\nc\n", []string{"Line endings changed from CRLF to LF."}, []string{"b", "c"}},
		"one ending":        {"a\nb\n", "a\r\nb\n", []string{"Line endings changed from LF to a mix of LF and CRLF."}, []string{"a", "a<U+000D>"}},
		"encoding":          {"a\n", "\xff\xfea\x00\n\x00", []string{"Encoding changed from UTF-8 to UTF-16LE."}, nil},
		"UTF-16":            {"\xff\xfea\x00\n\x00", "\xff\xfeb\x00\n\x00", nil, []string{"a", "b"}},
		"a zero byte":       {"a\n", "b\x00\n", nil, []string{"a", "b<U+0000>"}},
		"once binary":       {"\x00\x81", "b\n", []string{"It was a binary file."}, []string{"b"}},
		"zero width":        {"ab\n", "a\u200bb\n", nil, []string{"ab", "a<U+200B>b"}},
		"a joiner":          {"周报\n", "周\u200d报\n", nil, []string{"周报", "周<U+200D>报"}},
		"an odd space":      {"a b\n", "a\u00a0b\n", nil, []string{"a b", "a<U+00A0>b"}},
		"a trailing space":  {"a \\\n", "a \\ \n", nil, []string{`a \`, `a \<U+0020>`}},
		"an emoji":          {"a\n", "b ❤\ufe0f\n", nil, []string{"a", "b ❤\ufe0f"}},
	} {
		change := Diff("run.ps1", c.before, c.after)
		assert.Equal(t, c.notes, change.Notes, name)
		assert.Equal(t, c.lines, changedLines(change), name)
	}
}
