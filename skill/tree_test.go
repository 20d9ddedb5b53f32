package skill_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

type files = map[string]string

// openTree writes files and opens their folder. "-> TARGET" makes a link.
func openTree(t *testing.T, all files) *skill.Tree {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my source")
	testenv.WriteFiles(t, dir, all)
	testenv.WriteFiles(t, dir, files{"../private": "outside"})
	for name, content := range all {
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			if runtime.GOOS == "windows" {
				t.Skip("needs symbolic links")
			}

			require.NoError(t, os.Remove(filepath.Join(dir, name)))
			require.NoError(t, os.Symlink(strings.ReplaceAll(target, "$ROOT", dir), filepath.Join(dir, name)))
		}
	}

	tree, err := skill.OpenDir(dir)
	require.NoError(t, err)
	return tree
}

func load(t *testing.T, tree *skill.Tree, dir string) *skill.Bundle {
	t.Helper()
	bundle, err := tree.Load(dir)
	require.NoError(t, err)
	return bundle
}

func paths(bundle *skill.Bundle) (all []string) {
	for _, file := range bundle.Files {
		all = append(all, file.Path)
	}
	return all
}

func dirs(tree *skill.Tree) (all []string) {
	for _, found := range tree.Skills() {
		all = append(all, found.Dir)
	}
	return all
}

func TestARootSkillKeepsItsFilesButNotOtherSkills(t *testing.T) {
	all := files{
		"SKILL.md": document("root"), "core/a.md": "a", ".git/HEAD": "x", ".env.example": "x",
		"docs/skill.md": "# About skills", "skills/.curated/c/skill.md": document("c"), "skills/bare/skill.md": "# Bare",
	}

	for i := range 400 {
		all[fmt.Sprintf("skills/s%d/SKILL.md", i)] = document(fmt.Sprint("s", i))
	}

	tree := openTree(t, all)
	assert.Len(t, tree.Skills(), 403)
	for _, found := range tree.Skills() {
		assert.False(t, found.Nested || found.DuplicateOf != "", found.Dir)
	}

	root := load(t, tree, ".")
	assert.Equal(t, []string{".env.example", "SKILL.md", "core/a.md", "docs/skill.md"}, paths(root))
	assert.Subset(t, root.LeftOut, []skill.LeftOut{{Path: ".git", Reason: skill.ReasonLitter}, {Path: "skills/s7", Reason: skill.ReasonOtherSkill}})
}

func TestASkillOwnsWhatIsBeneathIt(t *testing.T) {
	tree := openTree(t, files{
		"a/SKILL.md": document("a"), "a/inner/SKILL.md": document("inner"),
		"a/node_modules/x/SKILL.md": document("x"), "a/s/__pycache__/m.pyc": "", "a/.DS_Store": "",
	})

	require.Equal(t, []string{"a", "a/inner"}, dirs(tree))
	assert.True(t, tree.Skills()[1].Nested)
	assert.Equal(t, []string{"SKILL.md", "inner/SKILL.md"}, paths(load(t, tree, "a")))
	assert.Len(t, load(t, tree, "a").LeftOut, 3)
}

func TestALowercaseFileNameAndNoFrontmatterStillLoad(t *testing.T) {
	bundle := load(t, openTree(t, files{"skill.md": "# Tides\n"}), ".")
	assert.Equal(t, []string{"my-source", "skill.md", "Tides"}, []string{bundle.Folder, bundle.Document, bundle.Lead})
	assert.Equal(t, "no-name:0 no-frontmatter:1! file-name:0", problems(bundle.Skill))
}

func TestLinksAreReadOnlyInsideTheSource(t *testing.T) {
	tree := openTree(t, files{
		"skills/a/SKILL.md": "-> deep/SKILL.md", "skills/a/deep/SKILL.md": document("a"),
		"shared/x.md": "shared", ".git/config": "token",
		"skills/a/shared": "-> ../../shared", "skills/a/absolute": "-> $ROOT/shared/x.md",
		"skills/a/out": "-> ../../../private", "skills/a/out2": "-> $ROOT/../private", "skills/a/git": "-> ../../.git/config",
		"skills/a/gone": "-> nothing", "skills/a/self": "-> self", "skills/a/up": "-> ..",
		".claude/skills/a": "-> ../../skills/a",
	})

	assert.Equal(t, []string{"skills/a"}, dirs(tree))
	bundle := load(t, tree, "skills/a")
	assert.Equal(t, []string{"SKILL.md", "absolute", "deep/SKILL.md", "shared/x.md"}, paths(bundle))
	assert.Equal(t, "shared", string(bundle.Files[3].Data))
	assert.Len(t, bundle.LeftOut, 6)
}

func TestDuplicatesFollowTheDocumentedRule(t *testing.T) {
	for _, pair := range [][2]string{
		{"skills/a", "docs/ja/skills/a"}, {"x/y/z/a", ".claude/a"}, {"x/y/z/a", "outer/a"},
		{"skills/a", "examples/a"}, {"skills/a", "skills/0-copy"}, {"b/a", "c/a"},
	} {
		tree := openTree(t, files{pair[0] + "/SKILL.md": document("a"), pair[1] + "/SKILL.md": document("a"), "outer/SKILL.md": document("outer")})
		got := files{}
		for _, found := range tree.Skills() {
			got[found.Dir] = found.DuplicateOf
		}

		assert.Equal(t, files{"outer": "", pair[0]: "", pair[1]: pair[0]}, got)
	}
}

func TestDifferentNamesNeverShareAFolder(t *testing.T) {
	all := files{}
	for i, name := range []string{"A / B", "A B", "a-b", "A-B"} {
		all[fmt.Sprint(i, "/SKILL.md")] = document(name)
	}

	folders := map[string]bool{}
	for _, found := range openTree(t, all).Skills() {
		assert.True(t, found.DuplicateOf == "" && skill.SafeName(found.Folder))
		folders[strings.ToLower(found.Folder)] = true
	}

	assert.Len(t, folders, 4)
}

func TestSkillignore(t *testing.T) {
	for rules, want := range map[string]string{
		"*.log":                   "a.log d/b.log",
		"\uFEFF# c\r\n*.log \r\n": "a.log d/b.log",
		"/*.log":                  "a.log",
		"*.log\n!b.log":           "a.log",
		"d/\n!d/b.log":            "d",
		"d/**\n!d/b.log":          "d/e",
		"a.log/":                  "",
		"**/e/*":                  "d/e/c.md",
		"*.md":                    "d/e/c.md",
		"{a,b}.log":               "",
	} {
		bundle := load(t, openTree(t, files{"SKILL.md": document("a"), ".skillignore": rules, "a.log": "", "d/b.log": "", "d/e/c.md": ""}), ".")
		var left []string
		for _, out := range bundle.LeftOut {
			left = append(left, out.Path)
		}

		assert.Equal(t, want, strings.Join(left, " "), rules)
	}
	for rules, want := range map[string]string{"ok\n[a": ".skillignore:2", strings.Repeat("a\n", 1001): "limit of 1000 patterns"} {
		_, err := openTree(t, files{"SKILL.md": document("a"), ".skillignore": rules}).Load(".")
		assert.ErrorContains(t, err, want)
	}
}

func TestPowers(t *testing.T) {
	bundle := load(t, openTree(t, files{
		"SKILL.md": "---\nname: a\nallowed-tools: Read, Bash(git add:*) Grep\nhooks:\n  Stop: []\n---\n" +
			"Status: !`git status`\nDone!`not this` or `#REF!`, `x`\n\n```!\nls\npwd\n```\n",
		"bin/run": "#!/bin/sh\n", "lib/a.PY": "", "notes.md": "!`nor this`", ".claude-plugin/plugin.json": "{}",
	}), ".")

	assert.Equal(t, skill.Powers{
		Scripts: []string{"bin/run", "lib/a.PY"}, Hooks: true, Plugin: true,
		LoadCommands: []string{"git status", "ls\npwd"}, Tools: []string{"Read", "Bash(git add:*)", "Grep"},
	}, bundle.Powers())

	assert.Equal(t, []skill.Command{{Text: "git status", Line: 7}, {Text: "ls\npwd", Line: 10}}, bundle.LoadCommands())
	assert.Zero(t, load(t, openTree(t, files{"SKILL.md": document("a")}), ".").Powers())
}
