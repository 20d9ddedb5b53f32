package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// holdsTriggers knows a trigger file by its shape, since no name is standard.
// The common names count too, so that a broken file is reported.
func holdsTriggers(name, content string) bool {
	switch strings.ReplaceAll(name, "_", "-") {
	case "trigger-evals.json", "trigger-eval.json", "eval-queries.json", "triggers.json":
		return true
	}

	// A runner's saved results repeat the queries, beside their outcome.
	entry := entriesOf(gjson.Parse(content)).Get("0")
	return entry.Get("should_trigger").Exists() && !entry.Get("trigger_rate").Exists()
}

func entriesOf(root gjson.Result) gjson.Result {
	if root.IsArray() {
		return root
	}
	return first(root, "evals", "cases", "queries")
}

// first returns the first of an object's keys that has a value.
func first(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// items lists an array's values with their places. A lone value is a list of one.
func items(value gjson.Result) []gjson.Result {
	if !value.IsArray() {
		return value.Array()
	}

	var list []gjson.Result
	value.ForEach(func(_, item gjson.Result) bool {
		list = append(list, item)
		return true
	})
	return list
}

func (s source) lineAt(offset int) int {
	return 1 + strings.Count(s.text[:min(max(offset, 0), len(s.text))], "\n")
}

func (s source) mistakeAt(value gjson.Result, format string, args ...any) error {
	return s.mistake(s.lineAt(value.Index), fmt.Sprintf(format, args...))
}

func readJSON(s source, suite *Suite) error {
	if strings.TrimSpace(s.text) == "" {
		return s.mistake(1, "the file is empty")
	}

	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(s.text), new(json.RawMessage)); errors.As(err, &syntax) {
		return s.mistake(s.lineAt(int(syntax.Offset)-1), "not valid JSON: "+syntax.Error())
	}

	entries := entriesOf(gjson.Parse(s.text))
	if !entries.IsArray() {
		return s.mistakeAt(entries, `expected a list of cases, alone or under "evals"`)
	}

	for _, entry := range items(entries) {
		if err := s.readEntry(entry, suite); err != nil {
			return err
		}
	}
	return nil
}

// readEntry adds a case, a trigger, or both.
func (s source) readEntry(entry gjson.Result, suite *Suite) error {
	if !entry.IsObject() {
		return s.mistakeAt(entry, `a case must be an object with a "prompt"`)
	}

	prompt := first(entry, "prompt", "query", "question")
	if prompt.Exists() && prompt.Type != gjson.String {
		return s.mistakeAt(prompt, "the prompt must be a string")
	}
	if strings.TrimSpace(prompt.Str) == "" {
		return s.mistakeAt(entry, `this case has no "prompt"`)
	}

	should, isTrigger, err := s.shouldTrigger(entry)
	if err != nil {
		return err
	}
	if isTrigger {
		trigger := Trigger{Query: prompt.Str, Should: should}
		if err := s.addTrigger(suite, s.lineAt(entry.Index), trigger); err != nil {
			return err
		}
	}

	task := Case{
		Name:     entry.Get("name").String(),
		Prompt:   prompt.Str,
		Expected: first(entry, "expected_output", "ground_truth").String(),
	}
	task.Checks, err = s.readChecks(entry)
	if err != nil {
		return err
	}

	if len(task.Checks) == 0 {
		if isTrigger && task.Expected == "" {
			return nil
		}
		task.Checks = []Check{overallCheck(task.Expected)}
	}

	task.Files, err = s.readInputs(entry.Get("files"))
	if err != nil {
		return err
	}

	task.ID = suite.freeID(entry.Get("id").String())
	suite.Cases = append(suite.Cases, task)
	return nil
}

func (s source) shouldTrigger(entry gjson.Result) (should, stated bool, err error) {
	if value := first(entry, "should_trigger"); value.Exists() {
		should, err := strconv.ParseBool(value.String())
		if err != nil {
			return false, false, s.mistakeAt(value, `"should_trigger" must be true or false`)
		}
		return should, true, nil
	}

	// Null, or another skill's name, means that this one must stay out.
	expected := entry.Get("expected_skill")
	return expected.Type == gjson.String && expected.Str == s.bundle.Name, expected.Exists(), nil
}

// freeID keeps the author's id where it can. Results are stored by id, so no
// two cases may share one.
func (s *Suite) freeID(wanted string) string {
	wanted = cmp.Or(wanted, strconv.Itoa(len(s.Cases)+1))
	id := wanted
	for n := 2; slices.ContainsFunc(s.Cases, func(c Case) bool { return strings.EqualFold(c.ID, id) }); n++ {
		id = wanted + "-" + strconv.Itoa(n)
	}
	return id
}
