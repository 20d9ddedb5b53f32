package skill_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

func document(name string) string {
	return "---\nname: " + name + "\ndescription: Does things.\n---\nBody.\n"
}

func parse(t *testing.T, document string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse([]byte(document), "folder")
	require.NoError(t, err)
	return s
}

// with parses a skill named a, whose third line starts the given fields.
func with(t *testing.T, fields string) *skill.Skill {
	t.Helper()
	return parse(t, "---\nname: a\n"+fields+"\n---\nBody.\n")
}

// problems lists code:line, with "!" after those that block.
func problems(s *skill.Skill) string {
	var all []string
	for _, p := range s.Problems {
		all = append(all, fmt.Sprintf("%s:%d%s", p.Code, p.Line, map[bool]string{true: "!"}[p.Blocking]))
	}
	return strings.Join(all, " ")
}

func utf16(t *testing.T, order unicode.Endianness, s string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
	require.NoError(t, err)
	return encoded
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const clean = "---\nname: 周报\ndescription: >-\n  上周 one\n  two 😀\n---\nBody.\n"

	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for saved, want := range map[string]string{
		clean:                                "",
		crlf:                                 "",
		"\uFEFF" + crlf:                      "bom:1",
		utf16(t, unicode.LittleEndian, crlf): "bom:1",
		utf16(t, unicode.BigEndian, clean):   "bom:1",
		"\n \t\r\n" + clean:                  "leading-blank-lines:1",
		"\uFEFF\n" + clean:                   "bom:1 leading-blank-lines:1",
		"<!-- generated -->\n" + clean:       "text-before-frontmatter:1!",
		strings.ReplaceAll(clean, "---\n", "--- \t\n"): "",
		strings.ReplaceAll(clean, "\n", "\r"):          "line-endings:1",
	} {
		s := parse(t, saved)
		assert.Equal(t, []string{"周报", "上周 one two 😀", "Body.\n", want}, []string{s.Name, s.Description, s.Body, problems(s)}, "%q", saved)
	}

	assert.Equal(t, "encoding:3", problems(with(t, "description: caf\xe9")))
}

func TestDescriptionsAreReadWhole(t *testing.T) {
	for _, whole := range []string{
		"Use when: tests fail", "Ends with:", "`git` helper", "@mentions people", "*bold* start", "% of sales", "&c. and more",
		"!important things", "[beta] new", "[draft]", "{name} is filled", "- dash first", "> quoted words", "| piped",
		`"Deploy" or "ship"`, `"Deploy" starts it`, "'tis the season", "用于: 测试",
	} {
		s := with(t, "description: "+whole+"\nlicense: MIT")
		assert.Equal(t, []string{whole, "MIT", "yaml-unquoted:3"}, []string{s.Description, s.Fields.Get("license").Text, problems(s)})
		if assert.NotEmpty(t, s.Problems, whole) {
			_, advice, _ := strings.Cut(s.Problems[0].Message, "; write ")
			mended := with(t, advice)
			assert.Equal(t, []string{whole, ""}, []string{mended.Description, problems(mended)})
		}
	}
	for _, test := range [][3]string{
		{"one\n  two", "one two"},
		{">-\n  one\n  two", "one two"},
		{"|\n  one\n  two", "one\ntwo"},
		{"\n  one\n  two", "one two"},
		{"\"one\n  two\"", "one two"},
		{"# shown in menus\n  one two", "one two"},
		{"|\n  one\n  ---\n  two", "one\n---\ntwo"},
		{"one --- two", "one --- two"},
		{"Writes C# and F#", "Writes C# and F#"},
		{`"one" # a comment`, "one"},
		{"1.10", "1.10"},
		{"one\ntwo", "one two", "yaml-unquoted:3"},
		{"one\n  when: two", "one when: two", "yaml-unquoted:3"},
		{`"Say "hi" now"`, `Say "hi" now`, "yaml-unquoted:3"},
		{`'It's here'`, "It's here", "yaml-unquoted:3"},
		{"Closes issue #12 for you", "Closes issue #12 for you", "yaml-comment:3"},
		{"#1 choice", "#1 choice", "yaml-comment:3"},
		{"Closes #12\n  for you", "Closes #12 for you", "yaml-unquoted:3"},
		{"old\ndescription: new", "new", "duplicate-key:4"},
		{"", "", "no-description:3!"},
		{strings.Repeat("a", 1025), strings.Repeat("a", 1025), "description-length:3"},
		{strings.Repeat("字", 1024), strings.Repeat("字", 1024)},
	} {
		s := with(t, "description: "+test[0])
		assert.Equal(t, []string{test[1], test[2], "Body.\n"}, []string{s.Description, problems(s), s.Body}, test[0])
	}
}

func TestOneBadValueCostsNothingElse(t *testing.T) {
	s := with(t, "argument-hint: [file] [mode]\ndescription: >-\n  one\n  two\nmetadata:\n  note: a: b\n  version: 1.10\n  shelf.requires: b@^1")
	assert.Equal(t, "[file] [mode]", s.Fields.Get("argument-hint").Text)
	assert.Equal(t, []string{"one two", "1.10.0", "yaml-unquoted:3 yaml-unquoted:8"}, []string{s.Description, s.Version, problems(s)})
	assert.Equal(t, []skill.Requirement{{Name: "b", Range: "^1"}}, s.Requires)
	assert.Equal(t, 12, s.BodyLine)
}

func TestFences(t *testing.T) {
	for saved, want := range map[string]string{
		"":                                     "no-name:0 no-frontmatter:1!",
		"# Title\n\n---\n\nText\n":             "no-name:0 no-frontmatter:1!",
		"```\n" + document("a") + "```":        "no-name:0 no-frontmatter:1!",
		"---\n---\n":                           "no-name:0 no-description:0!",
		"---\nname: a\ndescription: b\n\nText": "unclosed-frontmatter:1!",
		"---\nname: a\ndescription: b\n---":    "",
		document("a") + "---\nname: b\n---\n":  "",
	} {
		assert.Equal(t, want, problems(parse(t, saved)), "%q", saved)
	}
}

func TestVersionsAreText(t *testing.T) {
	for fields, want := range map[string]string{
		"version: 1.10": "1.10.0", "version: 2": "2.0.0", "version: v1.2.3-rc.1": "1.2.3-rc.1", "version: latest": "latest",
		"version: 1.0\nmetadata: {version: 2.20}": "2.20.0", "version:": "",
	} {
		assert.Equal(t, want, with(t, fields).Version, fields)
	}
}

func TestEveryNameGetsASafeFolder(t *testing.T) {
	for name, want := range map[string]string{
		"pdf": "pdf", "PDF_tools": "PDF_tools", "周报": "周报", "हिंदी": "हिंदी", "Excel / XLSX": "excel-xlsx", "../x": "x", `C:\x`: "c-x",
		"/etc": "etc", ".git": "git", "-rf": "rf", "a\u202eb": "a-b", "..": "folder", "nul": "folder", "": "folder", "🙂": "folder",
		strings.Repeat("a", 300): "folder",
	} {
		s := parse(t, document(name))
		assert.Equal(t, want, s.Folder, name)
		assert.Equal(t, name != want, len(s.Problems) > 0, name)
	}

	s, err := skill.Parse(nil, "..")
	require.NoError(t, err)
	assert.True(t, skill.SafeName(s.Folder))
}

func TestRequirements(t *testing.T) {
	s := with(t, "description: d\ndependencies: [numpy]\nmetadata:\n  shelf.requires: |\n    b\n\n    c@>=1.2 <2\n    example.com/team/d@^1")
	assert.Equal(t, []skill.Requirement{{Name: "b"}, {Name: "c", Range: ">=1.2 <2"}, {Reference: "example.com/team/d@^1"}}, s.Requires)
	for _, bad := range []string{"../b", "b c", "b@soon", "https://example.com/b", "owner/repo", "{b: 1}"} {
		assert.Equal(t, "requires:5!", problems(with(t, "description: d\nmetadata:\n  shelf.requires: "+bad)), bad)
	}
}

func TestDocumentLimits(t *testing.T) {
	for limit, saved := range map[string]string{
		"4 MiB":  document("a") + strings.Repeat("x", skill.MaxDocumentSize),
		"64 KiB": document(strings.Repeat("x", skill.MaxFrontmatterSize)),
	} {
		_, err := skill.Parse([]byte(saved), "a")
		require.ErrorContains(t, err, limit)
		assert.Equal(t, "limit", string(fault.CodeOf(err)))
	}
}

func requireSameHead(t *testing.T, path string) *skill.Skill {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	want, err := skill.Parse(data, filepath.Base(filepath.Dir(path)))
	require.NoError(t, err)
	got, err := skill.ReadHead(path)
	require.NoError(t, err)
	want.Body = ""
	if want.Description != "" { // the lead is then of no use, and may be unread
		want.Lead = got.Lead
	}

	require.Equal(t, want, got, path)
	return got
}

func TestReadHeadAgreesWithParse(t *testing.T) {
	path := filepath.Join(t.TempDir(), skill.FileName)
	body := strings.Repeat("上 line\n", 400)

	// The sizes carry the closing fence across the end of the first read.
	for _, around := range []int{0, 490, 980, 1990, 20_000} {
		for size := around; size < around+40; size++ {
			saved := "---\ndescription: d\nx: 上" + strings.Repeat("y", size) + "\nname: a\n---\n" + body
			for _, form := range []string{saved, utf16(t, unicode.LittleEndian, saved), utf16(t, unicode.BigEndian, saved), body} {
				require.NoError(t, os.WriteFile(path, []byte(form), 0o644))
				requireSameHead(t, path)
			}
		}
	}
}

func TestPublicSkills(t *testing.T) {
	root := testenv.Data(t, "skills")
	expected, err := os.ReadFile(filepath.Join(root, "expected.jsonl"))
	require.NoError(t, err)
	count := 0
	for line := range strings.Lines(string(expected)) {
		var want struct{ Path, Name, Description string }
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		path := filepath.Join(root, want.Path)
		requireSameHead(t, path)
		bundle, err := skill.Load(filepath.Dir(path))
		require.NoError(t, err, want.Path)
		assert.Equal(t, want.Name, bundle.Name, want.Path)
		assert.Equal(t, want.Description, bundle.Description, want.Path)
		count++
	}

	assert.Equal(t, 569, count)
}
