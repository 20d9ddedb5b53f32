package setup

import (
	"testing"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEntriesComeOutAsTheyWentIn(t *testing.T) {
	claude, _ := agent.Find("claude-code")
	for _, source := range []string{
		"", `{"a":1}`, "{\r\n\t\"a\": 1 // why\r\n}\r\n", "{\n    \"a\": [1,2],\n}\n", "// top\n{\n  // only\n}\n",
		"{\n  \"mcpServers\": {\n    \"x\": {} /* c */ , // d\n  },\n  \"z\": \"é\"\n}",
		`{"hooks": {"SessionStart": [{"hooks": []}]}}`,
	} {
		for _, target := range targetsOf(claude, "") {
			added, err := target.apply(source, edit.add)
			require.NoError(t, err, source)
			assert.Contains(t, added, `"shelf`)
			again, err := target.apply(added, edit.add)
			require.NoError(t, err, added)
			assert.Equal(t, added, again)
			removed, err := target.apply(added, edit.remove)
			require.NoError(t, err, added)
			assert.Equal(t, source, removed)
		}
	}
}
