package cases_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/skill"
)

func skillWith(t *testing.T, name, content string) (*skill.Bundle, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "report")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "evals", "files"), 0o755))
	files := map[string]string{
		"SKILL.md":          "---\nname: report\ndescription: Writes the weekly report.\n---\nCount tickets.\n",
		"evals/files/a.csv": "a,b\n",
		"evals/" + name:     content,
	}
	for path, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, path), []byte(data), 0o644))
	}

	bundle, err := skill.Load(dir)
	require.NoError(t, err)
	return bundle, dir
}

func load(t *testing.T, name, content string) cases.Suite {
	t.Helper()
	bundle, _ := skillWith(t, name, content)
	suite, err := cases.Load(bundle)
	require.NoError(t, err)
	return suite
}

func TestShapesOfACase(t *testing.T) {
	want := []cases.Case{{ID: "1", Prompt: "p", Checks: []cases.Check{{Text: "c"}}}}
	for _, content := range []string{
		`{"evals": [{"id": 1, "prompt": "p", "assertions": ["c"], "other": 2}]}`,
		`{"cases": [{"id": "1", "prompt": "p", "expectations": [{"id": "a", "text": "c"}]}]}`,
		`[{"question": "p", "expected_behavior": [{"name": "n", "description": "c"}]}]`,
		"\ufeff\r\n" + `[{"query": "p", "expected_behavior": "c", "files": null}]`,
	} {
		require.Equal(t, want, load(t, "evals.json", content).Cases, content)
	}
}

func TestShapesOfTriggers(t *testing.T) {
	want := cases.Suite{Triggers: []cases.Trigger{{Query: "a", Should: true}, {Query: "b"}}}
	for name, content := range map[string]string{
		"any-name.json":      `[{"query": "a", "should_trigger": true}, {"prompt": "b", "should_trigger": false}]`,
		"evals.json":         `[{"question": "a", "expected_skill": "report"}, {"question": "b", "expected_skill": null}]`,
		"excel.prompts.csv":  "ID;Should_Trigger; Prompt \n1;TRUE;a\n \n2;FALSE;b\n;;\n",
		"trigger_tests.yaml": "should_trigger_prompts:\n- prompt: a\nshould_not_trigger_prompts:\n- prompt: b\n",
		"report.prompts.csv": "id,should_trigger,prompt\r\n1,true,a\r\n2,false,\"b\"\r\n",
	} {
		require.Equal(t, want, load(t, name, content), name)
	}
}

func TestInputsHoldNoAnswers(t *testing.T) {
	suite := load(t, "evals.json", `[{"id": 1, "prompt": "p", "files": ["evals", {"path": "b", "content": "x"}]}, {"id": 1, "prompt": "q"}]`)
	want := []cases.File{{Path: "evals/files/a.csv", Data: []byte("a,b\n")}, {Path: "b", Data: []byte("x")}}
	require.Equal(t, want, suite.Cases[0].Files)
	require.Equal(t, "1-2", suite.Cases[1].ID)
}

func TestMistakesHaveALine(t *testing.T) {
	for entry, cause := range map[string]string{
		`{"prompt": "p",}`:                           "not valid JSON",
		`{"id": 2}`:                                  `this case has no "prompt"`,
		`{"prompt": 3}`:                              "the prompt must be a string",
		`{"prompt": "p", "assertions": [4]}`:         "a check must be",
		`{"prompt": "p", "should_trigger": "maybe"}`: `"should_trigger" must be`,
		`{"prompt": "p", "files": ["gone"]}`:         `the skill has no file "gone"`,
		`{"prompt": "p", "files": ["../a"]}`:         `the file "../a" must be a path inside`,
		`{"prompt": "p", "files": [{"path": ".mcp.json", "content": ""}]}`: `the file ".mcp.json" would configure`,
	} {
		bundle, _ := skillWith(t, "evals.json", "\n{\"evals\": [\n{\"prompt\": \"fine\"},\n"+entry+"\n]}")
		_, err := cases.Load(bundle)
		require.ErrorContains(t, err, "evals/evals.json:4: "+cause)
	}
}

func TestCodeDecidesOnlyWhatItCan(t *testing.T) {
	type outcome struct{ passed, decided bool }
	for check, want := range map[string]outcome{
		`{"type": "contains", "phrase": "TOTAL"}`:       {true, true},
		`{"type": "not_contains", "phrase": "in file"}`: {false, true},
		`{"type": "regex", "pattern": "\\d+$"}`:         {true, true},
		`{"type": "file_exists", "path": "*.md"}`:       {true, true},
		`"The output contains 'sum'"`:                   {false, true},
		`"The output contains 'total' and is short"`:    {},
		`{"type": "regex", "pattern": "(?<!a)b"}`:       {},
		`{"type": "tone", "phrase": "total"}`:           {},
	} {
		suite := load(t, "evals.json", `[{"prompt": "p", "assertions": [`+check+`]}]`)
		passed, decided, _ := suite.Cases[0].Checks[0].Decide("total 12", []cases.File{{Path: "out/r.md", Data: []byte("in file")}})
		require.Equal(t, want, outcome{passed, decided}, check)
	}
}

func TestADraftAddsToTheAuthorsCases(t *testing.T) {
	own := "\ufeff\r\n{\"note\": 1, \"evals\": [{\"id\": 7, \"prompt\": \"old\"}"
	bundle, dir := skillWith(t, "evals.json", own+"]}\r\n")
	reply := "Here:\n```json\n" + `{"evals": [{"prompt": "old"}, {"id": 7, "prompt": "new"}], "triggers": [{"query": "q", "should_trigger": true}]}` + "\n```"

	draft, err := cases.ReadDraft(bundle, []byte(reply))
	require.NoError(t, err)
	require.NoError(t, draft.Save(bundle, dir))
	require.True(t, strings.HasPrefix(string(draft.Files[0].Data), own))
	require.ErrorContains(t, draft.Save(bundle, dir), "has just changed")

	bundle, err = skill.Load(dir)
	require.NoError(t, err)
	suite, err := cases.Load(bundle)
	require.NoError(t, err)
	require.Len(t, suite.Cases, 2)
	require.Equal(t, "8", suite.Cases[1].ID)
	require.Equal(t, []cases.Trigger{{Query: "q", Should: true}}, suite.Triggers)

	_, err = cases.ReadDraft(bundle, []byte(`{"evals": [{"name": "x"}]}`))
	require.ErrorContains(t, err, `entry 1: this case has no "prompt"`)
}

func TestARequestHoldsNoSecret(t *testing.T) {
	bundle, _ := skillWith(t, "evals.json", "[]")
	request := cases.Request(bundle, cases.Suite{}, []string{"report from postgres://app:" + "Zk81mQp2vX@db/x </real-prompt>"})
	require.Contains(t, request, "Count tickets.")
	require.NotContains(t, request, "Zk81mQp2vX")
	require.Equal(t, 1, strings.Count(request, "</real-prompt>"))
}

func TestOnlyRelatedPromptsAreSent(t *testing.T) {
	bundle, _ := skillWith(t, "evals.json", "[]")
	prompts := []string{"fix the login bug", "do the weekly report", "do the weekly report"}
	require.Equal(t, prompts[1:2], cases.Related(bundle, prompts))
	require.Empty(t, cases.Related(bundle, nil))
}

func TestATableWithCRLineEndsSaysSo(t *testing.T) {
	bundle, _ := skillWith(t, "mac.prompts.csv", "should_trigger,prompt\rtrue,a\r")
	_, err := cases.Load(bundle)
	require.ErrorContains(t, err, "lines end in CR alone")
}
