package edits

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/skill"
)

// files reads "path=data" words; a * after the path is the executable bit.
func files(spec string) (all []skill.File) {
	for word := range strings.SplitSeq(spec, " ") {
		if name, data, ok := strings.Cut(word, "="); ok {
			all = append(all, skill.File{Path: strings.TrimSuffix(name, "*"), Exec: KeepsModes && strings.HasSuffix(name, "*"), Data: []byte(data)})
		}
	}
	return all
}

func TestFiles(t *testing.T) {
	for name, c := range map[string]struct{ base, ours, theirs, want, conflicts string }{
		"lines":                {"f=a\nb\nc\n", "f=A\nb\nc\n", "f=a\nb\nC\n", "f=A\nb\nC\n", ""},
		"CRLF is no edit":      {"f=a\n g=a\n", "f=a\r\n g=a\r\n", "f=b\n", "f=b\n", ""},
		"our mode":             {"f=a", "f*=a", "f=b", "f*=b", ""},
		"their mode":           {"f*=a", "f*=b", "f=a", "f=b", ""},
		"added and deleted":    {"a=1 b=1 c=1", "b=1 m=1", "a=1 t=1", "m=1 t=1", ""},
		"added alike":          {"", "f=\x00", "f=\x00", "f=\x00", ""},
		"we edit, they delete": {"f=a", "f=b", "", "f=b", "f"},
		"we delete, they edit": {"f=a", "", "f=b", "f=b", "f"},
		"our binary":           {"f=\x00a", "f=\x00b", "f*=\x00a", "f*=\x00b", ""},
		"both binary":          {"f=\x00a", "f=\x00b f.mine=x", "f=\x00c", "f=\x00c f.mine=x f.mine.mine=\x00b", "f"},
		"our file, their dir":  {"", "d=1", "d/x=2", "d.mine=1 d/x=2", "d"},
		"our dir, their file":  {"", "d/x=1 d/y=1", "d=2", "d=2 d.mine/x=1 d.mine/y=1", "d/x d/y"},
		"we replace a file":    {"d=1", "d/x=2", "d=1", "d/x=2", ""},
		"one new dir":          {"", "d/x=1", "d/y=2", "d/x=1 d/y=2", ""},
		"case":                 {"", "Notes=1", "notes=2", "Notes.mine=1 notes=2", "Notes"},
		"case of a dir":        {"", "D/x=1", "d/y=2", "D.mine/x=1 d/y=2", "D/x"},
		"we change the case":   {"f=1", "F=1", "f=1", "F=1", ""},
		"they change the case": {"f=1", "f=2", "F=1", "F=1 f.mine=2", "f"},
	} {
		got := Merge(files(c.base), files(c.ours), files(c.theirs), nil, "new")
		assert.Equal(t, files(c.want), got.Files, name)
		assert.Equal(t, c.conflicts, strings.Join(got.Conflicts, " "), name)
	}
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	got := Merge(files("docs/a=1"), nil, files("docs/a=1 docs/b=2"), []string{"docs", ".git"}, "new")
	assert.Equal(t, Merged{Files: files("docs/b=2"), Extras: map[string]string{"docs": "docs.mine", ".git": ".git"}, Conflicts: []string{"docs"}}, got)
}
