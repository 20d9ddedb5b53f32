package claudeconfig

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestPluginSkillsAreInstalledAndEnabled(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{
		".claude/settings.json":           `{"enabledPlugins":{"a@m":true,"off@m":true,"other@m":true,"shared@m":true}}`,
		"app/.claude/settings.local.json": `{"enabledPlugins":{"off@m":false,"solo@m":true}}`,
		"a/.claude-plugin/plugin.json":    `{"name":"alpha","skills":"./extra"}`,
		"a/skills/one/SKILL.md":           "x", "a/extra/two/SKILL.md": "x", "old/skills/no/SKILL.md": "x", "solo/SKILL.md": "x",
		"shared/skills/mine/SKILL.md": "x", "shared/skills/theirs/SKILL.md": "x",
		".claude/plugins/marketplaces/m/.claude-plugin/marketplace.json": `{"plugins":[{"name":"shared","source":"./","skills":["./skills/mine","../old/skills"]}]}`,
	})

	testenv.WriteFiles(t, home, map[string]string{".claude/plugins/installed_plugins.json": strings.ReplaceAll(`{"version":2,"plugins":{
		"a@m":[{"installPath":"~/old"},{"installPath":"~/a","projectPath":"~/app"}],
		"off@m":[{"installPath":"~/old"}],
		"unlisted@m":[{"installPath":"~/old"}],
		"other@m":[{"installPath":"~/old","projectPath":"~/elsewhere"}],
		"shared@m":[{"installPath":"~/shared"}],
		"solo@m":{"installPath":"~/solo"}}}`, "~", filepath.ToSlash(home))})

	var found []string
	for _, s := range dirsOf(root, home).PluginSkills() {
		found = append(found, s.Plugin+":"+filepath.Base(s.Dir))
	}

	assert.Equal(t, []string{"alpha:two", "alpha:one", "shared:mine", "solo:solo"}, found)
	assert.Empty(t, Dirs{Project: root}.PluginSkills())
}

func TestClaudeSettingsAreLayered(t *testing.T) {
	root, home := homeWithProject(t, map[string]string{
		".claude/settings.json":           `{"skillListingBudgetFraction":0.02,"skillListingMaxDescChars":100,"skillOverrides":{"a":"off","b":"off"}}`,
		"app/.claude/settings.json":       "\ufeff" + `{"skillListingMaxDescChars":200,"skillOverrides":{"b":"on"}}`,
		"app/.claude/settings.local.json": `{"skillListingMaxDescChars":300,`,
	})

	assert.Equal(t, Settings{BudgetFraction: 0.02, MaxDescription: 200, Overrides: map[string]string{"a": "off", "b": "on"}}, dirsOf(root, home).Settings())
	assert.Zero(t, Dirs{Project: t.TempDir()}.Settings())
}

func homeWithProject(t *testing.T, files map[string]string) (root, home string) {
	home = t.TempDir()
	testenv.WriteFiles(t, home, files)
	return filepath.Join(home, "app"), home
}

func dirsOf(root, home string) Dirs {
	return Dirs{Project: root, User: filepath.Join(home, ".claude")}
}
