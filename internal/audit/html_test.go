package audit

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPageKeepsNamesAsText(t *testing.T) {
	const name = "<script>x</script>"

	report := Report{AlwaysOn: 1234, Skills: make([]Skill, 30), Agents: []Agent{{Dropped: []string{name}}}}
	report.Skills[29].Name = name
	page, err := report.HTML()
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<script")
	assert.Contains(t, string(page), "<bdi>&lt;script&gt;")
	assert.Contains(t, string(page), "1,234 tokens")
}
