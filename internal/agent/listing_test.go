package agent

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The lines expected here are those that the real clients send; see fixtures/clients.

func skillAt(folder, name string) Skill {
	root := filepath.FromSlash("/p/skills")
	path := filepath.Join(root, folder, "SKILL.md")
	return Skill{Folder: filepath.Base(folder), Root: root, Path: path, Name: name, Description: "Job.", RawDescription: "Job.\n"}
}

func textOf(result ListingResult) (sent string) {
	for _, line := range result.Lines {
		sent += line.Text
	}
	return sent
}

func TestClaudeCodeShowsOnlyAFreeNameThatCanBeTyped(t *testing.T) {
	t.Setenv("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
	found := []Skill{skillAt("a", "same"), skillAt("b", "same"), skillAt("c", "Two Words"), skillAt("d", "a"), skillAt("claude-api", "claude-api")}

	result := claudeListing(found, Session{Root: t.TempDir(), Window: 200_000})
	assert.Equal(t, "- a (same): Job.\n- b: Job.\n- c: Job.\n- d: Job.\n", textOf(result))
	assert.Equal(t, []string{"claude-api"}, result.Shadowed)
}

func TestCodexListsTheProjectsSkillsByNameThenTheUsers(t *testing.T) {
	t.Setenv("CODEX_HOME", "")
	own := skillAt("a", "a")
	own.User = true
	found := []Skill{own, skillAt("b", "z  z"), skillAt("group/c", "")}
	const project = "- c: (file: r1/group/c/SKILL.md)\n- z z: (file: r1/b/SKILL.md)\n"

	assert.Equal(t, project+"- a: (file: r1/a/SKILL.md)\n", textOf(codexListing(found, Session{Window: 200_000})))

	crowded := codexListing(found, Session{Window: 3500})
	assert.Equal(t, project, textOf(crowded))
	assert.Contains(t, crowded.Note, "no room for 1 of the names")
}

func TestXMLListingNeedsANameAndKeepsTheDescriptionWhole(t *testing.T) {
	result := xmlListing([]Skill{skillAt("a", ""), skillAt("b", "b")}, Session{})
	assert.Equal(t, 1, result.Skills)
	assert.Contains(t, textOf(result), "<description>Job.\n</description>")
}
