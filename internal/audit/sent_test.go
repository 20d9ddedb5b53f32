package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/testenv"
)

func mustRun(t *testing.T, opts Options) *Report {
	t.Helper()
	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	return report
}

func skillNamed(t *testing.T, report *Report, name string) Skill {
	t.Helper()
	i := slices.IndexFunc(report.Skills, func(s Skill) bool { return s.Name == name })
	require.GreaterOrEqual(t, i, 0, name)
	return report.Skills[i]
}

func TestTheTotalIsWhatTheAgentSends(t *testing.T) {
	opts := auditedProject(t, map[string]string{
		".agents/skills/tides/SKILL.md": document("tides", "Looks up tides.", ""),
		".claude/skills/winds/SKILL.md": document("winds", "Looks up winds.", ""),
		"CLAUDE.md":                     "Be brief, and say where each figure that you give comes from.\n",
	})

	opts.Agents = []string{"codex"}
	codex := mustRun(t, opts)
	assert.Equal(t, skillNamed(t, codex, "tides").Sent, codex.AlwaysOn)
	assert.Zero(t, skillNamed(t, codex, "winds").Sent)
	assert.Equal(t, index.Count("- tides: Looks up tides.\n- winds: Looks up winds.\n"), codex.IndexTokens)

	opts.Agents = []string{"claude-code", "codex"}
	both := mustRun(t, opts)
	assert.Equal(t, "claude-code", both.AlwaysOnAgent)
	assert.Equal(t, index.Count("- winds: Looks up winds.\n")+both.Instructions[0].Tokens, both.AlwaysOn)
}

func TestShelvingSavesWhatItPromised(t *testing.T) {
	files := map[string]string{}
	for i := range 40 {
		name := fmt.Sprintf("tide-table-%02d", i)
		files[".claude/skills/"+name+"/SKILL.md"] = document(name, strings.Repeat(fmt.Sprintf("harbour%d ", i), 20), "")
	}

	opts := auditedProject(t, files)
	opts.Agents = []string{"claude-code"}
	before := mustRun(t, opts)
	advice := before.Findings[0]
	require.Equal(t, "listing", advice.Kind)

	for _, name := range advice.Skills {
		require.NoError(t, os.RemoveAll(filepath.Join(opts.Root, ".claude/skills", name)))
	}
	testenv.WriteFiles(t, opts.Root, map[string]string{".claude/skills/shelf/SKILL.md": string(builtin.Document())})

	assert.Positive(t, advice.Saves)
	assert.Equal(t, before.AlwaysOn-mustRun(t, opts).AlwaysOn, advice.Saves)
}

func TestSkillsAboveANestedProjectCount(t *testing.T) {
	opts := auditedProject(t, map[string]string{
		".agents/skills/outside/SKILL.md":       document("outside", "Is in no repository.", ""),
		"repo/.git/HEAD":                        "",
		"repo/.agents/skills/tides/SKILL.md":    document("tides", "Looks up tides.", ""),
		"repo/app/.agents/skills/mine/SKILL.md": document("mine", "Is the project's.", ""),
	})

	opts.Root, opts.Agents = filepath.Join(opts.Root, "repo/app"), []string{"codex"}
	report := mustRun(t, opts)
	require.Len(t, report.Skills, 2)
	assert.Equal(t, 2, report.Agents[0].Skills)
	assert.Equal(t, "parent", skillNamed(t, report, "tides").Scope)
	assert.Positive(t, skillNamed(t, report, "tides").Sent)
}

func TestASkillIsJudgedOnlyWhereItWasListed(t *testing.T) {
	listing := func(content string, initial bool) string {
		return fmt.Sprintf(`{"type":"attachment","sessionId":"s","attachment":{"type":"skill_listing","content":%q,"isInitial":%t}}`+"\n", content, initial)
	}

	files := map[string]string{
		"logs/main.jsonl": listing("- tides: Looks.\n- idle (lazy)", true) + turnUsing("s", "tides", 1) +
			listing("- late: Came later.", false) + turnUsing("s", "tides", 3),
		"logs/delegated.jsonl": turnUsing("d", "tides", 2),
		"logs/rollout.jsonl": `{"timestamp":"2020-03-04T12:00:00Z","type":"response_item","payload":{"type":"message","role":"developer","content":[{"type":"input_text","text":"<skills_instructions>\n### Available skills\n- idle: (file: r1/idle/SKILL.md)\n### How to use skills\n- fresh: no\n</skills_instructions>"}]}}
{"timestamp":"2020-03-04T12:00:01Z","type":"event_msg","payload":{"type":"user_message","message":"go on"}}
`,
	}
	for _, name := range []string{"tides", "idle", "late", "fresh"} {
		files[".claude/skills/"+name+"/SKILL.md"] = document(name, "Does "+name+".", "")
	}

	opts := auditedProject(t, files)
	opts.History = &History{Paths: []string{filepath.Join(opts.Root, "logs")}}
	report := mustRun(t, opts)

	fresh, late := skillNamed(t, report, "fresh"), skillNamed(t, report, "late")
	assert.Zero(t, fresh.ListedTokens)
	assert.Equal(t, "not listed", report.Usage.LastDay(fresh))
	assert.Equal(t, 2*late.AlwaysOn, late.ListedTokens, "one request of each conversation")
	assert.Equal(t, 3, skillNamed(t, report, "idle").ListedIn)
	assert.ElementsMatch(t, []Skill{late, skillNamed(t, report, "idle")}, report.Unused())
}
