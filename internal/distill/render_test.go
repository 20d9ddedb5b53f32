package distill

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/lint"
	"github.com/shelf-skills/shelf/skill"
)

func rendered(t *testing.T, ev *evidence.Evidence, draft Draft, name string) *skill.Bundle {
	t.Helper()
	bundle, err := skill.NewBundle(Render(ev, draft, name), name)
	require.NoError(t, err)
	require.Empty(t, lint.Check(bundle), "%s", bundle.Body)
	return bundle
}

func TestNoTextGivesARenderedSkillStructureOrPowers(t *testing.T) {
	pieces := []string{
		"!`id`", " !", "`", "```", "```!\nid\n```", "\n", " ", "\r", "\n---\nhooks: x\n---\n", "\n# Owned\n", "# ", "$ARGUMENTS", "$", "1",
		"${CLAUDE_SKILL_DIR}", "[a](b.md)", "[a]: b.md", "<!--", "\u202e", "\u200b", "\x1b[2J", `"`, `\`, ": ", "word", "字", "~~~",
		" /home/dev/x ", " dev@corp.io ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	some := func() string {
		var b strings.Builder
		for range 1 + random.IntN(5) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 400 {
		bundle := rendered(t, &evidence.Evidence{Conversation: some(), Hash: "sha256:0"}, Draft{
			Description: "Use when " + some(),
			Rules:       []Note{{Text: some()}},
			Steps:       []Step{{Text: some(), Command: some()}},
			Pitfalls:    []Pitfall{{Text: some(), Command: some(), Fix: some(), FixCommand: some()}},
			Rejected:    []Rejected{{Approach: some(), Command: some(), Reason: some()}},
		}, "sample")
		require.Len(t, bundle.Fields, 3)
		require.Zero(t, bundle.Powers())
		require.NotRegexp(t, "!`|```!|\\$ARGUMENTS|[^\\\\]\\$(\\d|\\{CLAUDE_)|\n# Owned|/home/dev|dev@corp", bundle.Body)
	}
}

func TestALongDraftKeepsItsBestAndOverflowsTheRest(t *testing.T) {
	draft := Draft{Description: "Use when testing.", Verification: []Step{{Command: "make check"}}}
	for i := range 200 {
		draft.Rules = append(draft.Rules, Note{Text: fmt.Sprintf("Keep table %d sorted by its second column", i)})
	}
	bundle := rendered(t, &evidence.Evidence{}, draft, "long")
	assert.Less(t, index.Count(bundle.Body), 1500)
	assert.Contains(t, bundle.Body, "table 0 ")
	assert.Contains(t, bundle.Body, "make check")
	assert.Contains(t, string(bundle.Files[1].Data), "table 199 ")
}

func TestACommandWithAPositionalParameterIsKeptWhereNothingFillsItIn(t *testing.T) {
	const command = `awk '{print $1}' hosts`
	bundle := rendered(t, &evidence.Evidence{}, Draft{Description: "Use when testing.", Steps: []Step{{Text: "List the hosts", Command: command}}}, "2024")
	assert.Contains(t, bundle.Body, "List the hosts")
	assert.NotContains(t, bundle.Body, "$1")
	assert.Contains(t, string(bundle.Files[1].Data), command)
}

func TestComposeNamesTheJobInTheUsersLanguage(t *testing.T) {
	for goal, want := range map[string][2]string{
		"Hi! Could you please rotate the signing keys?": {"rotate-signing-keys", "## Rules"},
		"It broke again. Fix the nightly export please": {"fix-nightly-export", "## Rules"},
		"请帮我整理周报":                                       {"整理周报", "## 规则"},
		"":                                              {"project-notes", "## Rules"},
	} {
		ev := &evidence.Evidence{Goal: evidence.Statement{Text: goal}, Chinese: hasHan(goal)}
		draft := compose(ev)
		assert.Equal(t, want[0], draft.Name)
		draft.Rules = []Note{{Text: "x"}}
		assert.Contains(t, rendered(t, ev, draft, draft.Name).Body, want[1])
	}
}

func TestAnEditKeepsLineEndingsAndOneHeading(t *testing.T) {
	once := appendUnder("# A\r\ntext", "## B", "- one\n")
	assert.Equal(t, "# A\r\ntext\r\n\r\n## B\r\n\r\n- one\r\n- two\r\n", appendUnder(once, "## B", "- two\n"))
}

func TestComposeStatesRulesAndWarnsOfDestructiveSteps(t *testing.T) {
	draft := compose(&evidence.Evidence{
		Corrections: []evidence.Statement{{Text: "hmm, can't we reuse the pool?"}, {Text: "why is it global?"}},
		Commands:    []evidence.Command{{Command: "git reset --hard origin/main"}},
	})
	assert.Equal(t, "Reuse the pool", draft.Rules[0].Text)
	assert.Equal(t, `The user objected: "Why is it global?"`, draft.Rules[1].Text)
	assert.Contains(t, draft.Steps[0].Text, "ask first")
}
