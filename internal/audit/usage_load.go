package audit

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// loadCommand matches shelf load where a command starts, and captures its arguments.
var loadCommand = lazy.Regexp(`(?m)(?:^|[;&|(])\s*(?:\S*[/\\])?shelf(?:\.exe)? +load +([^;&|<>)\n]+)`)

// loadedBy names the skills that a call loaded through shelf, as shelved ones are.
func loadedBy(call *transcript.Call) (names []string) {
	switch {
	case call == nil || call.Outcome != transcript.Succeeded:
		return nil
	case call.Skill != "":
		return []string{call.Skill}
	case !strings.Contains(call.Command, "shelf"):
		return nil
	}

	for _, match := range loadCommand().FindAllStringSubmatch(call.Command, -1) {
		var operands []string
		for word := range strings.FieldsSeq(strings.TrimSuffix(match[1], " 2")) { // of 2>&1
			if !strings.HasPrefix(word, "-") {
				operands = append(operands, strings.Trim(word, `"'`))
			}
		}

		if len(operands) == 1 { // a second is one of its files
			names = append(names, operands[0])
		}
	}

	return names
}
