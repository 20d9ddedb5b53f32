package distill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesOf(t *testing.T, reply string) map[string]string {
	answer, err := ParseReply([]byte(reply))
	require.NoError(t, err, reply)

	files := map[string]string{}
	for _, file := range answer.files {
		files[file.Path] = string(file.Data)
	}
	return files
}

func TestAReplyGivesItsFilesByteForByte(t *testing.T) {
	const (
		document = head + "Run:\n\n```sh\nmake\n```\n\nIt prints:\n```\nok\n```\nDone.\n"
		table    = "| a |  b |\n|---|---|\n\t周报  \n"
	)

	want := map[string]string{"SKILL.md": document, "assets/模板.md": table}

	for _, layout := range []string{
		"## SKILL.md\n````\nDOC````\n\n## assets/模板.md\n````\nTABLE````\n",
		"\ufeffHere you are.\n\n**ship/SKILL.md**\n\n```markdown\nDOC```\n\n### 2. `ship/assets/模板.md`:\n```\nTABLE```\nEnjoy!",
		"File: SKILL.md\n~~~md\nDOC~~~\nAnd the template, `assets/模板.md`:\n```md\nTABLE```",
		"````markdown title=\"SKILL.md\"\nDOC````\n```md assets/模板.md\nTABLE```\nInstall it with:\n```sh\nshelf add .\n```\n",
		"`````markdown\n## SKILL.md\n````\nDOC````\n## assets/模板.md\n````\nTABLE````\n`````\n",
	} {
		assert.Equal(t, want, filesOf(t, strings.NewReplacer("DOC", document, "TABLE", table).Replace(layout)), layout)
	}

	assert.Equal(t, map[string]string{"SKILL.md": document}, filesOf(t, "\n"+document))
	assert.Equal(t, map[string]string{"SKILL.md": document}, filesOf(t, "Sure:\n````\n"+document+"````"))
}

func TestAnUnusableReplyNamesTheCause(t *testing.T) {
	for reply, cause := range map[string]string{
		`{"name":"ship","steps":[]}`:    "JSON",
		"I cannot help with that.":      "no file",
		"## SKILL.md\n````\n" + head:    "cut short",
		strings.Repeat("a", MaxReply+1): "limit",
	} {
		_, err := ParseReply([]byte(reply))
		assert.ErrorContains(t, err, cause)
	}
}
