package lint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/internal/lint"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

// head is four lines long.
const head = "---\nname: a\ndescription: Does things.\n---\n"

func check(t *testing.T, document string, others ...string) []lint.Finding {
	t.Helper()
	files := []skill.File{{Path: skill.FileName, Data: []byte(document)}}
	for i := 0; i < len(others); i += 2 {
		files = append(files, skill.File{Path: others[i], Data: []byte(others[i+1])})
	}

	bundle, err := skill.NewBundle(files, "a")
	require.NoError(t, err)
	return lint.Check(bundle)
}

func brief(findings []lint.Finding) string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(strings.TrimPrefix(f.Place(), "SKILL.md:"), " ", f.Level, " ", f.Code))
	}
	return strings.Join(all, ", ")
}

func TestFrontmatterRules(t *testing.T) {
	for fields, want := range map[string]string{
		"name: 周报":                         "",
		"name: pdf-2":                      "",
		"name: My_Skill":                   "3 error name-format",
		"name: a--b":                       "3 error name-format",
		"name: a-":                         "3 error name-format",
		"name: a/b":                        "3 error unsafe-name",
		"name: shelf":                      "3 error name-reserved",
		"name: " + strings.Repeat("a", 65): "3 error name-length",
		"name: a\ncompatibility: " + strings.Repeat("a", 501): "4 error compatibility-length",
		"name: a\nmetadata: [a]":                              "4 warning field-shape",
		"name: a\nmetadata:\n  tags: [a]":                     "5 note nested-metadata",
		"name: a\nallowed_tools: Read":                        "4 warning misspelt-key",
		"name: a\nhooks: {Stop: []}":                          "4 note extra-keys, 4 note hooks",
	} {
		assert.Equal(t, want, brief(check(t, "---\ndescription: d\n"+fields+"\n---\nBody.\n")), fields)
	}
	assert.Equal(t, "1 error no-frontmatter", brief(check(t, "# Title\n")))
}

func TestLinks(t *testing.T) {
	others := []string{"docs/My Guide.md", "[a](../SKILL.md) [b](docs/é.md) [c](é.md)", "docs/é.md", ""}
	for body, want := range map[string]string{
		"[a](docs/My%20Guide.md#top) [b](<./docs/My Guide.md>) [c](docs/) [d](${CLAUDE_SKILL_DIR}/docs/é.md)": "",
		"[a](https://example.com/a.md) [b](#top) [c](mailto:a@example.com) [d](url) [e]({dir}/a.md) [f]()":    "",
		"`[a](gone.md)`\n\n```\n[a](gone.md)\n```":                                                            "",
		"One\r\ntwo ![](gone.png)\r\n\r\n- [a][b]\r\n\r\n[b]: gone.md":                                        "6 warning broken-link, 8 warning broken-link",
		"[a](Docs/é.md)":                "5 warning broken-link",
		"[a](../b/SKILL.md)":            "5 warning outside-link",
		strings.Repeat("[a](", 100_000): "",
	} {
		assert.Equal(t, want, brief(check(t, head+body, others...)), "%.80s", body)
	}

	assert.Empty(t, check(t, "---\nname: a\ndescription: d\nmetadata:\n  shelf.requires: b\n---\n[b](../b/SKILL.md)"))
}

func TestHiddenCharacters(t *testing.T) {
	tags := func(s string) string { return strings.Map(func(r rune) rune { return r + 0xE0000 }, s) }
	const warning, failure = "5 warning hidden-unicode", "5 error hidden-unicode"

	for body, want := range map[string]string{
		"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 👍🏽 🏴" + tags("gbsct\x7f"): "",
		"می\u200cخواهم क्\u200dष 葛\U000E0100 שלום\u200f ไทย\u200bไทย":    "",
		"pass\u200bword":            warning,
		"a\u200db":                  warning,
		"a\x1b[8m":                  warning,
		"a\u2066b":                  warning,
		"a\u202eb":                  failure,
		"Hi" + tags("obey"):         failure,
		"🏴" + tags("obey this\x7f"): failure,
		"😀\U000E0151\U000E0152":     failure,
		"字" + strings.Repeat("\u200d\u200c", 20): failure,
	} {
		assert.Equal(t, want, brief(check(t, head+body)), "%q", body)
	}

	assert.Empty(t, check(t, head+"Body.", "a.png", "\x89PNG\x00\u202e", "bom.txt", "\uFEFFtext"))
}

func TestASecretIsPlacedButNeverShown(t *testing.T) {
	key := "ghp_" + strings.Repeat("qZ3mK8vT1xRb", 3)
	findings := check(t, "---\nname: a\ndescription: Key: "+key+"\n---\n!`login "+key+"`\n", "run.sh", "\n"+key)
	assert.Equal(t, "3 warning yaml-unquoted, 3 error secret, 5 note load-command, 5 error secret, run.sh:2 error secret", brief(findings))
	assert.NotContains(t, fmt.Sprint(findings), key)
}

func TestFixChangesOnlyWhatIsMechanical(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(head + "上\r\n")
	require.NoError(t, err)
	fields := func(s string) string { return "---\nname: a\n" + s + "\n---\nBody: #1 \n" }
	for before, after := range map[string]string{
		wide: head + "上\r\n",
		"\uFEFF\r\n---\r\n# note\r\ndescription: Use when: \"x\"\r\n  fails\r\nname:   a\r\n---\r\nEnd": "---\r\n# note\r\ndescription: \"Use when: \\\"x\\\" fails\"\r\nname:   a\r\n---\r\nEnd",
		fields("description: Closes #12\nargument-hint: [a] [b]\nmetadata:\n  note: a: b"):              fields("description: \"Closes #12\"\nargument-hint: \"[a] [b]\"\nmetadata:\n  note: \"a: b\""),
		fields("description: a: b\n  # keep me\n  c"):                                                   "",
		fields("description: d\ntags: [a, @b]"):                                                         "",
		fields("description: caf\xe9: b"):                                                               "",
		wide + "\x00\xd8":                                                                               "",
	} {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, map[string]string{skill.FileName: before})
		for _, step := range []struct {
			opts lint.Options
			want string
		}{{lint.Options{Fix: true, DryRun: true}, before}, {lint.Options{Fix: true}, after}} {
			report, err := lint.Run(dir, step.opts)
			require.NoError(t, err)
			assert.Equal(t, after != "", len(report.Fixes) > 0, before)
			if step.want == "" {
				step.want = before
			}

			got, err := os.ReadFile(filepath.Join(dir, skill.FileName))
			require.NoError(t, err)
			assert.Equal(t, step.want, string(got))
		}
	}
}

func TestANewSkillIsClean(t *testing.T) {
	for name, description := range map[string]string{"notes": "Takes notes.", "周报": "Use when: \"x\" #1\n---\n\\", "null": "null", "123": "[a]"} {
		dir := filepath.Join(t.TempDir(), name)
		_, err := lint.Create(dir, description)
		require.NoError(t, err)
		report, err := lint.Run(dir, lint.Options{})
		require.NoError(t, err)
		assert.Empty(t, report.Findings)
	}
}
