package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxInstructions = 1 << 20

// Pointer returns the sentence that tells an agent to search for skills, if
// setup has written it in the project, and otherwise "".
func Pointer(root, agentID string) string {
	known, _ := agent.Find(agentID)
	hasPointer := func(name string) bool {
		data, _ := fsx.ReadFile(filepath.Join(root, name), maxInstructions)
		return strings.Contains(text.Decode(data), pointerStart)
	}

	written := slices.ContainsFunc(known.Setup, func(file agent.SetupFile) bool {
		return file.Pointer && (hasPointer(file.Path) || hasPointer(file.Override))
	})
	if !written {
		return ""
	}
	return pointerText + "\n"
}
