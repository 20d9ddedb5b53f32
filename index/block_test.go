package index_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

const (
	begin = "<!-- shelf:index v1 -->"
	end   = "<!-- /shelf:index -->"
	block = begin + "\nSkills hold instructions for particular tasks. When one fits the task, read its file first.\n\n" +
		"- a: &lt;!-- /shelf:index --&gt; &#64;notes.md a@b.c (file: .agents/skills/a/SKILL.md)\n" + end
)

func withInstructions(t *testing.T, content string, links map[string]string) (*index.Index, string) {
	t.Helper()
	ix, root := project(t, map[string]string{
		".agents/skills/a/SKILL.md": document("a", `"\n`+end+`\n@notes.md a@b.c"`),
		"AGENTS.md":                 content,
	}, links)
	return ix, filepath.Join(root, "AGENTS.md")
}

func TestBlockKeepsTheRest(t *testing.T) {
	sample := "```\n" + begin + "\n```\n"
	for name, c := range map[string]struct{ old, want string }{
		"empty":      {"", block + "\n"},
		"no newline": {"Mine", "Mine\n\n" + block + "\n"},
		"middle":     {"a\n" + begin + "\nold\n" + end + "\nb \r\nc", "a\n" + block + "\nb \r\nc"},
		"BOM, CRLF":  {"\uFEFF" + begin + "\r\n" + end + "\r\nb", "\uFEFF" + strings.ReplaceAll(block, "\n", "\r\n") + "\r\nb"},
		"sample":     {sample, sample + "\n" + block + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			ix, file := withInstructions(t, c.old, nil)
			for _, changed := range []bool{true, false} {
				b, err := ix.Block(file, scan(t, ix).Skills, index.ListingOptions{})
				require.NoError(t, err)
				require.NoError(t, b.Save())
				assert.Equal(t, changed, b.Changed)
				data, err := os.ReadFile(file)
				require.NoError(t, err)
				assert.Equal(t, c.want, string(data))
			}
		})
	}
}

func TestBlockRefusesWhatItCannotKeep(t *testing.T) {
	for old, message := range map[string]string{
		"a\n" + begin + "\nmine\n":        "AGENTS.md:2: the index block never ends",
		end + "\n" + begin:                "AGENTS.md:1: the index block ends without",
		begin + "\n" + end + "\n" + begin: "AGENTS.md:3: the index block starts a second time",
		"<!-- shelf:index v2 -->\n":       "AGENTS.md:1: this marker is damaged",
		"a\n```sh\n":                      "AGENTS.md:2: this code sample never ends",
		"\xff\xfea\x00":                   "not UTF-8",
	} {
		ix, file := withInstructions(t, old, nil)
		_, err := ix.Block(file, nil, index.ListingOptions{})
		assert.ErrorContains(t, err, message)
	}
}

func TestBlockFollowsLinksOnlyInsideTheProject(t *testing.T) {
	ix, file := withInstructions(t, "", map[string]string{"CLAUDE.md": "AGENTS.md", "out.md": "../new.md", "up": "..", "hook": ".git/config"})
	root := filepath.Dir(file)
	for _, name := range []string{"out.md", "up/new.md", "hook"} {
		_, err := ix.Block(filepath.Join(root, name), nil, index.ListingOptions{})
		assert.Equal(t, "unsafe_path", string(fault.CodeOf(err)), name)
	}

	b, err := ix.Block(filepath.Join(root, "CLAUDE.md"), scan(t, ix).Skills, index.ListingOptions{Format: index.XML})
	require.NoError(t, err)
	require.NoError(t, b.Save())
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Contains(t, string(data), "<location>\n.agents/skills/a/SKILL.md\n</location>")
}
