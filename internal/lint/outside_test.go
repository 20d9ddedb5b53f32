package lint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathsOutsideTheSkill(t *testing.T) {
	for body, want := range map[string]string{
		"Run `${CLAUDE_PLUGIN_ROOT}/scripts/a.py`.": "5 warning outside-path",
		"Run `${SKILL_DIR}/../b/a.sh`.":             "5 warning outside-path",
		"[a](${CLAUDE_SKILL_DIR}/../b/a.md)":        "5 warning outside-link",
		"Run `${SKILL_DIR}/../a/a.sh`.":             "",
		"Write `import x from '../lib/x'`.":         "",
	} {
		assert.Equal(t, want, brief(check(t, head+body)), body)
	}

	assert.Empty(t, check(t, "---\nname: a\ndescription: d\nmetadata:\n  shelf.requires: b\n---\nRun ${SKILL_DIR}/../b/a.sh"))
}
