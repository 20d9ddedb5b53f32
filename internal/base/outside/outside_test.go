package outside

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestPathsThatAreMeant(t *testing.T) {
	source := map[string]bool{"../../lib/common.sh": true, "../painter/SKILL.md": true}
	for _, test := range []struct{ file, content, want string }{
		{"SKILL.md", "See [a](../../references/a%20b.md#top).", "../../references/a b.md"},
		{"SKILL.md", "[a]: ../../a.md\r\n[b]: ../../a.md", "../../a.md"},
		{"SKILL.md", "Read `../shared/SKILL.md` first.", "../shared/SKILL.md"},
		{"SKILL.md", "```\nsh \"${SKILL_DIR}\"/../b/x.sh {baseDir}/../c/y\n```", "../b/x.sh ../c/y"},
		{"SKILL.md", "Run `python3 \"${CLAUDE_PLUGIN_ROOT}/scripts/x.py\"`.", "scripts/x.py"},
		{"SKILL.md", "Run ../painter/draw.sh.", "../painter/draw.sh"},
		{"scripts/a.sh", `. "$(dirname "$0")/../../../lib/common.sh"`, "../../lib/common.sh"},
		{"SKILL.md", "$CLAUDE_PLUGIN_ROOT is set. Run $CLAUDE_PLUGIN_ROOT/lib/common.sh", "lib/common.sh"},

		{"SKILL.md", "Use ${CLAUDE_PLUGIN_ROOT} so: ${CLAUDE_PLUGIN_ROOT}/scripts/tool.sh", ""},
		{"SKILL.md", "import x from '../lib/impl'; cd ../..; refuse `../`; https://a.example/../b .../wiki", ""},
		{"SKILL.md", "`[a](../../a.md)`\n```\n[a](../../a.md)\n```", ""},
		{"references/a.md", "[a](../SKILL.md) ${SKILL_DIR}/scripts/../a.md", ""},
		{"assets/template.md", "[a](../../docs/a.md)", ""},
		{"a.bin", "\x00${SKILL_DIR}/../b/c", ""},
	} {
		var got []string
		for _, reference := range Find(test.file, []byte(test.content)) {
			if reference.Meant(func(target string) bool { return source[target] }) {
				got = append(got, reference.Target)
			}
		}
		assert.Equal(t, test.want, strings.Join(got, " "), test.content)
	}
}

func TestUTF16IsRead(t *testing.T) {
	data, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("One\n[b](../b/SKILL.md)"))
	require.NoError(t, err)

	found := Find("SKILL.md", data)
	require.Len(t, found, 1)
	assert.Equal(t, 2, found[0].Line)
	assert.Equal(t, "b", found[0].Sibling())
}
