package cases

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// readYAML reads triggers from waza's trigger_tests.yaml.
func readYAML(s source, suite *Suite) error {
	var file struct {
		Should    []yaml.Node `yaml:"should_trigger_prompts"`
		ShouldNot []yaml.Node `yaml:"should_not_trigger_prompts"`
	}
	if err := yaml.Unmarshal([]byte(s.text), &file); err != nil {
		return invalid(s.path + ": " + err.Error()) // it names the line
	}

	for i, item := range slices.Concat(file.Should, file.ShouldNot) {
		var entry struct {
			Prompt string `yaml:"prompt"`
		}
		if err := item.Decode(&entry); err != nil {
			return s.mistake(item.Line, `write a trigger as - prompt: "…"`)
		}

		trigger := Trigger{Query: entry.Prompt, Should: i < len(file.Should)}
		if err := s.addTrigger(suite, item.Line, trigger); err != nil {
			return err
		}
	}
	return nil
}
