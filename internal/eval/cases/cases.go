// Package cases reads the test cases that authors keep in a skill's evals
// folder, in the shapes that they write, and drafts new ones.
package cases

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// Where a skill keeps its cases.
const (
	Folder       = "evals"
	CasesFile    = "evals/evals.json"
	TriggersFile = "evals/trigger-evals.json"
)

// A Suite is all of a skill's cases.
type Suite struct {
	Cases    []Case
	Triggers []Trigger
}

// A Case is a task, and what a good result looks like.
type Case struct {
	ID       string // unique in the suite, and untrusted
	Name     string // the author's, or empty
	Prompt   string
	Expected string
	Files    []File  // the input
	Checks   []Check // at least one
}

// A File is an input or an output. Its path is relative to the run's folder.
type File = skill.File

// A Trigger is a request that should, or should not, load the skill.
type Trigger struct {
	Query  string
	Should bool
}

// Load reads the cases of a skill. A skill with none gives an empty suite.
func Load(bundle *skill.Bundle) (Suite, error) {
	var suite Suite
	for _, file := range bundle.Files {
		read := readerOf(file)
		if read == nil {
			continue
		}

		from := source{bundle: bundle, path: file.Path, text: text.Decode(file.Data)}
		if err := read(from, &suite); err != nil {
			return Suite{}, err
		}
	}
	return suite, nil
}

// readerOf returns nil for a file that holds no cases, such as an input.
func readerOf(file File) func(source, *Suite) error {
	folder, name := path.Split(strings.ToLower(file.Path))
	isJSON := path.Ext(name) == ".json"
	switch {
	case folder != Folder+"/":
		return nil
	case name == path.Base(CasesFile):
		return readJSON
	case isJSON && holdsTriggers(name, text.Decode(file.Data)):
		return readJSON
	case strings.HasSuffix(name, ".prompts.csv"):
		return readCSV
	case name == "trigger_tests.yaml":
		return readYAML
	}
	return nil
}

// A source is one file of cases.
type source struct {
	bundle *skill.Bundle
	path   string // empty for a model's reply
	text   string
}

// mistake reports a problem on a line of the file.
func (s source) mistake(line int, cause string) error {
	if s.path == "" {
		return errors.New(text.Line(cause))
	}
	return invalid(fmt.Sprintf("%s:%d: %s", s.path, line, cause))
}

func invalid(problem string) error {
	return fault.New(fault.InvalidSkill, "%s", text.Line(problem)).
		WithHint(`mend the file; in JSON, a case is {"prompt": "…", "assertions": ["…"]}, and a trigger is {"query": "…", "should_trigger": true}`)
}

// addTrigger counts a query once, since several files may repeat it.
func (s source) addTrigger(suite *Suite, line int, trigger Trigger) error {
	trigger.Query = strings.TrimSpace(trigger.Query)
	if trigger.Query == "" {
		return s.mistake(line, "this trigger has no prompt")
	}
	if slices.Contains(suite.Triggers, Trigger{Query: trigger.Query, Should: !trigger.Should}) {
		return s.mistake(line, "this query is listed both as one that should trigger and as one that should not")
	}

	if !slices.Contains(suite.Triggers, trigger) {
		suite.Triggers = append(suite.Triggers, trigger)
	}
	return nil
}
