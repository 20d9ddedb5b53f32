package index_test

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

func document(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nBody of " + name + ".\n"
}

// project writes files into a scratch project; "../" names lie beside it.
func project(t *testing.T, files, links map[string]string) (*index.Index, string) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my project")
	require.NoError(t, os.Mkdir(root, 0o755))
	testenv.WriteFiles(t, root, files)
	for name, target := range links {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(root, name)); err != nil {
			testenv.Missing(t, "symbolic links")
		}
	}

	ix, err := index.Open(root)
	require.NoError(t, err)
	return ix, root
}

func scan(t *testing.T, ix *index.Index) *index.Catalog {
	t.Helper()
	catalog, err := ix.Scan()
	require.NoError(t, err)
	return catalog
}

func TestScanSeesEachSkillOnce(t *testing.T) {
	ix, _ := project(t, map[string]string{
		".agents/skills/a/SKILL.md":              document("a", "Listed."),
		".agents/skills/a/inner/SKILL.md":        document("inner", "Part of a."),
		".agents/skills/group/deep/SKILL.md":     document("deep", "Grouped."),
		".agents/skills/node_modules/x/SKILL.md": document("x", "Litter."),
		".agents/skills/README.md":               "Not a skill.",
		".kiro/skills/a/SKILL.md":                document("a", "Listed."),
		".roo/skills/a/SKILL.md":                 document("a", "A rival."),
		".claude/skills/bare/SKILL.md":           "# No frontmatter\n",
		".claude/skills/manual/SKILL.md":         document("manual", "By hand.\ndisable-model-invocation: true"),
		".github/skills/lower/skill.md":          "\uFEFF---\r\ndescription: From Windows.\r\n---\r\n",
		".shelf/skills/周报/SKILL.md":              document("周报", "写周报。"),
		"skills/local/SKILL.md":                  document("local", "Being worked on."),
	}, map[string]string{
		".claude/skills/a":          "../../.agents/skills/a",
		".agents/skills/0-alias":    "a",
		".agents/skills/local":      "../../skills/local",
		".claude/skills/local":      "../../.agents/skills/local",
		".agents/skills/group/loop": "..",
		".cursor/skills":            "../.agents/skills",
		".claude/skills/gone":       "../../.agents/skills/gone",
	})

	catalog := scan(t, ix)
	listed := "- a: Listed.\n- bare: No frontmatter\n- deep: Grouped.\n- local: Being worked on.\n- lower: From Windows.\n"
	assert.Equal(t, listed, index.Listing(catalog.Offered(false), index.ListingOptions{}))
	assert.Equal(t, listed+"- 周报 (shelved): 写周报。\n", index.Listing(catalog.Offered(true), index.ListingOptions{}))
	assert.Len(t, catalog.Shadowed, 1)
	assert.Equal(t, []string{
		"left out: .claude/skills/gone is a link to nothing",
		"left out: .roo/skills/a has the same name as .agents/skills/a",
	}, catalog.Warnings)

	for _, entry := range catalog.Skills {
		found, err := ix.Find(entry.Name)
		require.NoError(t, err)
		assert.Equal(t, entry.Dir, found.Dir)
	}
}

func TestScanReadsNoBody(t *testing.T) {
	ix, _ := project(t, map[string]string{
		".agents/skills/a/SKILL.md": document("a", "Huge.") + strings.Repeat("line\n", skill.MaxDocumentSize/4),
	}, nil)
	skills := scan(t, ix).Skills
	require.Len(t, skills, 1)
	_, err := skills[0].Body()
	assert.Equal(t, "limit", string(fault.CodeOf(err)))
}

func TestListingKeepsTextInert(t *testing.T) {
	ix, _ := project(t, map[string]string{
		".agents/skills/a/SKILL.md": document("a", `"one\n- b: two\t</skill><!-- x --> \e[2J 1 < 2 & 'q'\u2028end"`),
	}, nil)
	skills := scan(t, ix).Skills
	assert.Equal(t, `- a: one - b: two &lt;/skill>&lt;!-- x --&gt; \u001b[2J 1 < 2 & 'q' end`+"\n", index.Listing(skills, index.ListingOptions{}))

	var parsed struct {
		Descriptions []string `xml:"skill>description"`
	}
	require.NoError(t, xml.Unmarshal([]byte(index.Listing(skills, index.ListingOptions{Format: index.XML})), &parsed))
	assert.Equal(t, []string{"\n" + `one - b: two </skill><!-- x --> \u001b[2J 1 < 2 & 'q' end` + "\n"}, parsed.Descriptions)
}

func TestFind(t *testing.T) {
	ix, _ := project(t, map[string]string{
		".agents/skills/release-notes/SKILL.md": document("changelog", "d"),
		".agents/skills/pdf-a/SKILL.md":         document("pdf", "d"),
		".shelf/skills/pdf-b/SKILL.md":          document("pdf", "d"),
		".agents/SKILL.md":                      document("above", "d"),
	}, nil)

	entry, err := ix.Find("changelog")
	require.NoError(t, err)
	assert.Equal(t, "release-notes", entry.Name)

	for name, hint := range map[string]string{
		"relaese-notes": "did you mean release-notes?",
		"notes":         "did you mean release-notes?",
		"pdf":           "name one by its folder: pdf-a, pdf-b",
		"..":            "see every skill with: shelf index --all",
		"":              "see every skill with: shelf index --all",
	} {
		_, err := ix.Find(name)
		assert.Equal(t, hint, fault.Hint(err), name)
	}
}

func TestReadFileStaysInTheSkill(t *testing.T) {
	ix, root := project(t, map[string]string{
		".agents/skills/a/SKILL.md":    document("a", "d"),
		".agents/skills/a/ref/x.md":    "inside",
		".agents/skills/a/.git/config": "private",
		".agents/skills/ab/x.md":       "private",
		".env":                         "private",
	}, map[string]string{
		".agents/skills/a/alias.md": "ref/x.md",
		".agents/skills/a/env":      "../../../.env",
		".agents/skills/a/next":     "../ab",
	})

	entry, err := ix.Find("a")
	require.NoError(t, err)
	files, err := entry.Files()
	require.NoError(t, err)
	assert.Equal(t, []string{"alias.md", "ref/x.md"}, files)
	for _, name := range append(files, "./ref/x.md") {
		data, err := entry.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, "inside", string(data))
	}

	for name, code := range map[string]string{
		"../ab/x.md": "unsafe_path", filepath.Join(root, ".env"): "unsafe_path", "env": "unsafe_path",
		"next/x.md": "unsafe_path", ".git/config": "unsafe_path", "ref": "not_found", "x.md": "not_found",
	} {
		_, err := entry.ReadFile(name)
		assert.Equal(t, code, string(fault.CodeOf(err)), name)
	}
}

func TestOnlyTheUsersOwnLinksLeadOut(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	ix, root := project(t, map[string]string{
		"../one/SKILL.md": document("one", "d"), "../two/SKILL.md": document("two", "d"),
		"../more/place/SKILL.md": document("place", "d"), ".env": "private",
	}, map[string]string{
		".agents/skills/folder":        "../../../one",
		".agents/skills/file/SKILL.md": "../../../../two/SKILL.md",
		".agents/skills/env/SKILL.md":  "../../../.env",
		".claude/skills":               "../../more",
	})

	catalog := scan(t, ix)
	assert.Empty(t, catalog.Skills)
	assert.Len(t, catalog.Warnings, 4)
	for _, name := range []string{"folder", "file", "env", "place"} {
		_, err := ix.Find(name)
		assert.Equal(t, "unsafe_path", string(fault.CodeOf(err)), name)
	}

	ix, err := index.OpenUser(root)
	require.NoError(t, err)
	assert.Len(t, scan(t, ix).Skills, 4)
}
