package audit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUnknownListingIsNamedAndNotBuilt(t *testing.T) {
	opts := auditedProject(t, map[string]string{".agents/skills/tides/SKILL.md": document("tides", "Looks up tides.", "")})
	opts.Agents = []string{"cursor", "gemini"}

	report, err := Run(t.Context(), opts)
	require.NoError(t, err)
	require.Len(t, report.Agents, 1)
	assert.Equal(t, "gemini", report.Agents[0].ID)
	assert.Equal(t, []string{"the listing of Cursor is not known, so it is not measured"}, report.Warnings)
}
