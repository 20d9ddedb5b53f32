package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/resolver"
)

// turnUsing is a prompt, and one request that calls a skill, on a day of March 2020.
func turnUsing(session, skill string, day int) string {
	return fmt.Sprintf(`{"type":"user","uuid":"u%[3]d","parentUuid":"r%[4]d","sessionId":%[1]q,"timestamp":"2020-03-%02[3]dT12:00:00Z","message":{"role":"user","content":"go on"}}
{"type":"assistant","uuid":"a%[3]d","parentUuid":"u%[3]d","sessionId":%[1]q,"timestamp":"2020-03-%02[3]dT12:00:01Z","message":{"id":"m%[3]d","role":"assistant","content":[{"type":"tool_use","id":"t%[3]d","name":"Skill","input":{"skill":%[2]q}}]}}
{"type":"user","uuid":"r%[3]d","parentUuid":"a%[3]d","sessionId":%[1]q,"timestamp":"2020-03-%02[3]dT12:00:02Z","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t%[3]d","content":"Launching skill: %[2]s"}]}}
`, session, skill, day, day-1)
}

func TestUsesAreCountedOnce(t *testing.T) {
	opts := auditedProject(t, map[string]string{
		".agents/skills/tides/SKILL.md": document("tides", "Looks up tides.", "Ask the harbour office first."),
		".agents/skills/idle/SKILL.md":  document("idle", "Is never needed.", "Wait."),
		"logs/first.jsonl":              turnUsing("one", "tides", 1),
		"logs/resumed.jsonl":            turnUsing("two", "tides", 1) + turnUsing("two", "tides", 2) + turnUsing("two", "sea:tides", 3),
		"logs/README.md":                "These are my logs.\n",
	})

	logs := filepath.Join(opts.Root, "logs")
	opts.History = &History{Paths: []string{logs, logs}}
	audited := func() (*Report, Skill) {
		report, err := Run(t.Context(), opts)
		require.NoError(t, err)
		if report.Skills[0].Name == "tides" {
			return report, report.Skills[0]
		}
		return report, report.Skills[1]
	}

	time.Sleep(30 * time.Millisecond) // a file that has only just changed is not cached
	report, tides := audited()
	assert.Equal(t, 2, tides.Uses)
	assert.Equal(t, "2020-03-02", tides.LastUsed.Format(time.DateOnly))
	assert.Equal(t, Period{ListedTokens: 3 * tides.AlwaysOn, LoadedTokens: 2 * tides.Tokens.Body}, tides.Period)
	assert.Equal(t, map[string]int{"sea:tides": 1}, report.UnknownUses)
	assert.Equal(t, 1, report.Usage.Skipped)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, []string{"idle"}, report.Findings[0].Skills)
	page, err := report.HTML()
	require.NoError(t, err)
	assert.Contains(t, string(page), "<bdi>idle</bdi><td>0<td>never")

	entries, err := os.ReadDir(filepath.Join(opts.Cache, "usage-v3"))
	require.NoError(t, err)
	assert.Len(t, entries, 2)
	cached, _ := audited()
	assert.Equal(t, report, cached)

	testenv.WriteFiles(t, logs, map[string]string{"first.jsonl": turnUsing("one", "tides", 1) + turnUsing("one", "tides", 9)})
	_, tides = audited()
	assert.Equal(t, 3, tides.Uses)

	opts.History.Since = time.Date(2020, 3, 5, 0, 0, 0, 0, time.UTC)
	report, tides = audited()
	assert.Equal(t, []int{1, 1, 1}, []int{tides.Uses, report.Usage.Requests, report.Usage.Conversations})

	opts.History = &History{Paths: []string{filepath.Join(logs, "README.md")}}
	_, err = Run(t.Context(), opts)
	assert.ErrorContains(t, err, "README.md")
}

func TestAUsedDependencyKeepsItsRootListed(t *testing.T) {
	report := Report{Usage: &Usage{Conversations: 1}}
	for name, uses := range map[string]int{"root": 0, "middle": 0, "leaf": 1, "idle": 0, "mine": 0} {
		report.Skills = append(report.Skills, Skill{Name: name, Scope: ScopeProject, AlwaysOn: 9, ListedIn: 1, Tokens: index.Tokens{Index: 9}, Uses: uses})
	}

	names, handMade := report.ToShelve([]resolver.Status{
		{Name: "root", Direct: true}, {Name: "idle", Direct: true},
		{Name: "middle", RequiredBy: []string{"root"}}, {Name: "leaf", RequiredBy: []string{"middle"}},
	})

	assert.Equal(t, []string{"idle"}, names)
	assert.Equal(t, []string{"mine"}, handMade)
}

func TestLoadsThroughShelfAreUses(t *testing.T) {
	for command, want := range map[string][]string{
		"shelf load tides": {"tides"},
		"cd app && ./bin/shelf load -g 'a' 2>&1; shelf load b | head": {"a", "b"},
		"shelf load tides references/ports.md":                        nil,
		"echo run shelf load tides":                                   nil,
		"bookshelf load tides":                                        nil,
	} {
		assert.Equal(t, want, loadedBy(&transcript.Call{Command: command, Outcome: transcript.Succeeded}), command)
	}

	assert.Empty(t, loadedBy(&transcript.Call{Command: "shelf load tides", Outcome: transcript.Failed}))

	opts := auditedProject(t, map[string]string{
		".shelf/skills/tides/SKILL.md": document("tides", "Looks up tides.", "Ask."),
		"log.jsonl": strings.Replace(turnUsing("s", "tides", 1), `"Skill","input":{"skill"`, `"mcp__shelf__load","input":{"name"`, 1) +
			`{"type":"user","uuid":"x","parentUuid":"r1","sessionId":"s","message":{"role":"user","content":"<command-name>/tides</command-name>"}}
{"type":"user","uuid":"y","parentUuid":"x","sessionId":"s","message":{"role":"user","content":"<command-name>/exit</command-name>"}}
`,
	})

	opts.History = &History{Paths: []string{filepath.Join(opts.Root, "log.jsonl")}}
	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	assert.Equal(t, 2, report.Skills[0].Uses)
	assert.Empty(t, report.UnknownUses)
}
