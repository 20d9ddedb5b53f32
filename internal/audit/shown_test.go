package audit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestResourcesAreCountedForTheSkillsShown(t *testing.T) {
	opts := auditedProject(t, map[string]string{
		".agents/skills/a/SKILL.md": document("a", "Tides.", "Go."),
		".agents/skills/a/more.md":  "one two",
		".agents/skills/b/SKILL.md": document("b", "Drafts release notes from commits.", "Go."),
		".agents/skills/b/more.md":  "one two three",
	})
	time.Sleep(50 * time.Millisecond) // a file that was just written is not remembered

	resources := func(shown int) []int {
		opts.Shown = shown
		report, err := Run(t.Context(), opts)
		require.NoError(t, err)
		return []int{report.Skills[0].Tokens.Resources, report.Skills[1].Tokens.Resources}
	}

	assert.Equal(t, []int{3, 0}, resources(1))
	assert.Equal(t, []int{3, 0}, resources(1), "from the cache")
	assert.Equal(t, []int{3, 2}, resources(0), "a part is never taken for the whole")
}
