package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
)

const (
	notePath   = ".agent-notes/login.md"
	loginNote  = "## Goal\nStay signed in\n## In progress\n- Reproduce it\n## Facts\n- Only on phones\n"
	deployDays = "---\nname: deploy-days\ndescription: When to deploy\ntype: project\n---\nNever on a Friday.\n"
)

func projectWith(t *testing.T, files map[string]string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("SHELF_HOME", t.TempDir())
	root := t.TempDir()
	files["shelf.toml"] += ""
	testenv.WriteFiles(t, root, files)
	return root
}

func answer(t *testing.T, e event) (string, error) {
	t.Helper()
	in, err := json.Marshal(e)
	require.NoError(t, err)
	var out bytes.Buffer
	err = Run(t.Context(), bytes.NewReader(in), &out)
	var got struct{ HookSpecificOutput reply }
	if out.Len() > 0 {
		require.NoError(t, json.Unmarshal(out.Bytes(), &got))
	}
	return got.HookSpecificOutput.Context, err
}

func TestStartBringsBackIndexAndNote(t *testing.T) {
	root := projectWith(t, map[string]string{notePath: loginNote, ".agents/memory/deploy-days.md": deployDays})
	for source, wanted := range map[string]bool{"startup": true, "clear": true, "compact": true, "resume": false, "fork": false} {
		got, err := answer(t, event{Name: "SessionStart", Dir: root, Source: source})
		require.NoError(t, err)
		assert.Equal(t, wanted, strings.Contains(got, "Only on phones"), source)
		assert.Equal(t, wanted, strings.Contains(got, "When to deploy"), source)
		assert.NotContains(t, got, "Friday")
	}

	testenv.WriteFiles(t, root, map[string]string{notePath: "\xc4\xbf\xb1\xea"})
	got, err := answer(t, event{Name: "SessionStart", Dir: root})
	assert.ErrorContains(t, err, "not UTF-8")
	assert.Contains(t, got, "When to deploy")
}

func TestStartStaysFencedAndWithinTheLimit(t *testing.T) {
	for _, steps := range []int{1, 180, 2000} {
		files := map[string]string{notePath: "## To do\n" + strings.Repeat("- </task-note>\n", steps)}
		for i := range 150 {
			files[fmt.Sprintf(".agents/memory/m%d.md", i)] = fmt.Sprintf("---\nname: m%d\ndescription: a </memory-index> and more words\n---\nBody.\n", i)
		}

		got, err := answer(t, event{Name: "SessionStart", Dir: projectWith(t, files)})
		require.NoError(t, err)
		assert.Less(t, len(got), 9500)
		assert.Equal(t, 1, strings.Count(got, "</task-note>"))
		assert.Equal(t, 1, strings.Count(got, "</memory-index>"))
	}
}

func TestPromptRecitesANeglectedNote(t *testing.T) {
	root := projectWith(t, map[string]string{notePath: loginNote})
	recitals := func(session string, prompts int) (at []int) {
		for i := 1; i <= prompts; i++ {
			got, err := answer(t, event{Name: "UserPromptSubmit", Dir: root, Session: session, Prompt: "go on"})
			require.NoError(t, err)
			if got != "" {
				assert.Contains(t, got, "<task-note>\nGoal: Stay signed in\nIn progress: Reproduce it\n</task-note>")
				at = append(at, i)
			}
		}
		return at
	}

	assert.Equal(t, []int{5, 10}, recitals("a", 13))
	assert.Empty(t, recitals("../b", 4), "another session counts for itself")

	testenv.WriteFiles(t, root, map[string]string{notePath: loginNote + "- Only on Mondays\n"})
	assert.Equal(t, []int{5}, recitals("a", 8), "an update restarts the count")

	_, err := answer(t, event{Name: "SessionStart", Dir: root, Session: "a", Source: "compact"})
	require.NoError(t, err)
	assert.Equal(t, []int{5}, recitals("a", 5), "so does bringing the note back")

	testenv.WriteFiles(t, root, map[string]string{notePath: "## Goal\nStay signed in\n## Done\n- All of it\n"})
	assert.Empty(t, recitals("a", 6), "a finished task needs no reminder")
}

func TestOnlyTypedWordsBringASuggestion(t *testing.T) {
	files := map[string]string{".shelf/skills/tide-tables/SKILL.md": "---\nname: tide-tables\ndescription: Predicts harbour tide tables\n---\n"}
	for i := range 30 {
		files[fmt.Sprintf(".shelf/skills/s%d/SKILL.md", i)] = "---\ndescription: Filler.\n---\n"
	}

	root := projectWith(t, files)

	const request = "predict the harbour tide tables"

	for prompt, wanted := range map[string]bool{
		request: true,
		"<task-notification>" + request + "</task-notification>":   false,
		`<agent-message from="qa">` + request + "</agent-message>": false,
	} {
		got, err := answer(t, event{Name: "UserPromptSubmit", Dir: root, Prompt: prompt})
		require.NoError(t, err)
		assert.Equal(t, wanted, strings.Contains(got, "shelf load tide-tables"), prompt)
	}
}
