package audit

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

func TestImportsRulesAndPluginsAreCounted(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	opts := auditedProject(t, map[string]string{
		"CLAUDE.md": "See @docs/a.md and not `@docs/b.md`.\n", "docs/a.md": "Back to @../CLAUDE.md\n", "docs/b.md": "b",
		".claude/rules/always.md": "Always.\n", ".claude/rules/go.md": "---\npaths: '*.go'\n---\nLater.\n",
	})

	opts.Home = t.TempDir()
	testenv.WriteFiles(t, opts.Home, map[string]string{
		".claude/settings.json":                  `{"enabledPlugins": {"tools@team": true}}`,
		".claude/plugins/installed_plugins.json": fmt.Sprintf(`{"version": 2, "plugins": {"tools@team": [{"scope": "user", "installPath": %q}], "off@team": [{"installPath": %[1]q}]}}`, opts.Home),
		"skills/tides/SKILL.md":                  document("tides", "Looks up tides.", ""),
	})

	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	var paths []string
	for _, file := range report.Instructions {
		paths = append(paths, file.Path)
	}

	assert.ElementsMatch(t, []string{"CLAUDE.md", "docs/a.md", ".claude/rules/always.md"}, paths)
	require.Len(t, report.Skills, 1)
	assert.Equal(t, "tools:tides", report.Skills[0].Name)
}

func TestOnlyAgentsThatLookDeepListANestedSkill(t *testing.T) {
	counts := func(files map[string]string) map[string]int {
		files[".agents/skills/outer/SKILL.md"] = document("outer", "Holds another.", "")
		opts := auditedProject(t, files)
		opts.Agents = []string{"codex", "gemini"}
		time.Sleep(30 * time.Millisecond) // until then, folders are walked twice anyway
		report, err := Run(t.Context(), opts)
		require.NoError(t, err)
		listed := map[string]int{}
		for _, a := range report.Agents {
			listed[a.ID] = a.Skills
		}
		return listed
	}

	assert.Equal(t, map[string]int{"codex": 1, "gemini": 1}, counts(map[string]string{}))
	assert.Equal(t, map[string]int{"codex": 2, "gemini": 1},
		counts(map[string]string{".agents/skills/outer/more/inner/SKILL.md": document("inner", "Lies beneath.", "")}))
}
