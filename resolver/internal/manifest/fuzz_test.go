package manifest

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

func FuzzManifest(f *testing.F) {
	for _, seed := range []string{
		"",
		"# team\nregistry = 'r.example/t' # ours\nagents = [\"codex\", './x/y']\n\n[budget]\nindex = 2_000\n\n[skills]\n# why\na = \"^1\" # pinned\nz = { git = \"https://h.example/r.git\", path = \"s/z\", ref = \"main\" }",
		"\ufeff[skills.a] # one\r\npath = 'skills/a' # here\r\nshelved = true\r\n[skills.b]\r\nurl = 'https://h.example/b.zip'\r\n",
		"[skills]\na.oci = 'r.example/t/a' # dotted\na.version = '1'\n",
		"skills.a = '1'\nformat = 1\n",
		"skills = { a = '1' }\n",
	} {
		f.Add([]byte(seed), uint8(0))
		f.Add([]byte(seed), uint8(7))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		m, err := Parse(data)
		if err != nil {
			require.Regexp(t, `^shelf\.toml(:\d+: | has format)`, err.Error())
			return
		}

		same, err := m.Encode()
		require.NoError(t, err)
		require.Equal(t, string(data), string(same))

		names := slices.Sorted(maps.Keys(m.Skills))
		removes := choice&1 != 0 && len(names) > 0
		for _, name := range names {
			entry := m.Skills[name]
			entry.Shelved = entry.Shelved != (choice&2 != 0)
			m.Skills[name] = entry
		}

		if removes {
			delete(m.Skills, names[int(choice>>3)%len(names)])
		}
		if choice&4 != 0 {
			m.Registry = "other.example/team"
		}

		m.Skills["m"] = Entry{Source: origin.Source{Kind: origin.OCI}, Track: origin.Track{Range: "^2"}}
		edited, err := m.Encode()
		if err != nil {
			require.ErrorContains(t, err, "[", "a refusal asks for a [section]")
			return
		}

		again, err := Parse(edited)
		require.NoError(t, err, "%s", edited)
		require.Equal(t, m.Skills, again.Skills, "%s", edited)
		require.Equal(t, []any{m.Registry, m.Agents, m.Budget}, []any{again.Registry, again.Agents, again.Budget})
		require.Subset(t, commentLines(edited), commentLines(data), "%s", edited)
	})
}

// commentLines lists the comments that stand between a file's keys and headers.
func commentLines(data []byte) []string {
	comments := []string{}
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset([]byte(text.Decode(data))); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.Comment {
			comments = append(comments, string(bytes.TrimSpace(node.Data)))
		}
	}
	return comments
}
