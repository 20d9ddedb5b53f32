package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

func ranged(versions string) Entry {
	return Entry{Source: origin.Source{Kind: origin.OCI}, Track: origin.Track{Range: versions}}
}

func edited(t *testing.T, source string, edit func(*Manifest)) string {
	t.Helper()
	m, err := Parse([]byte(source))
	require.NoError(t, err)
	edit(m)
	data, err := m.Encode()
	require.NoError(t, err)
	return string(data)
}

func TestEditsKeepTheRest(t *testing.T) {
	add := func(m *Manifest) { m.Skills["b"] = ranged("^2") }
	remove := func(m *Manifest) { delete(m.Skills, "a") }
	shelve := func(m *Manifest) {
		entry := m.Skills["a"]
		entry.Shelved = true
		m.Skills["a"] = entry
	}

	register := func(m *Manifest) { m.Registry = "r.example/t" }
	for name, test := range map[string]struct {
		edit          func(*Manifest)
		before, after string
	}{
		"sorted stays sorted":  {add, "[skills]\na = '1' # one\n# about c\nc = '3'\n", "[skills]\na = '1' # one\nb = \"^2\"\n# about c\nc = '3'\n"},
		"unsorted goes last":   {add, "[skills]\nc = '3'\na = '1'\n\n# cost\n[budget]\n", "[skills]\nc = '3'\na = '1'\nb = \"^2\"\n\n# cost\n[budget]\n"},
		"no final newline":     {add, "[skills]\na = '1' # one", "[skills]\na = '1' # one\nb = \"^2\"\n"},
		"no table yet":         {add, "# ours\n", "# ours\n\n[skills]\nb = \"^2\"\n"},
		"beside sections":      {add, "[skills.a]\npath = 'a'\n", "[skills.a]\npath = 'a'\n\n[skills]\nb = \"^2\"\n"},
		"beside dotted keys":   {add, "skills.a = '1'\n[budget]\n", "skills.a = '1'\nskills.b = \"^2\"\n[budget]\n"},
		"value only":           {add, "[skills]\n  'b'   =  '1'  # why\n", "[skills]\n  'b'   =  \"^2\"  # why\n"},
		"inline table":         {shelve, "[skills]\na = {path='x'} # why\n", "[skills]\na = { path = \"x\", shelved = true } # why\n"},
		"section":              {shelve, "[skills.a] # why\n# here\npath = \"x\" # too\n", "[skills.a] # why\n# here\npath = \"x\" # too\nshelved = true\n"},
		"dotted keys":          {shelve, "[skills]\na.path = \"x\" # why\n", "[skills]\na.path = \"x\" # why\na.shelved = true\n"},
		"remove a line":        {remove, "[skills]\n# group\na = '1' # its own\nc = '3'\n", "[skills]\n# group\nc = '3'\n"},
		"remove a section":     {remove, "[skills.a]\npath = 'x'\n# next\n[skills.c]\npath = 'y'\n", "# next\n[skills.c]\npath = 'y'\n"},
		"remove dotted keys":   {remove, "[skills]\na.path = 'x'\nc = '3'\na.shelved = true\n", "[skills]\nc = '3'\n"},
		"key above the tables": {register, "# about skills\n[skills]\n", "registry = \"r.example/t\"\n\n# about skills\n[skills]\n"},
		"key after its like":   {register, "agents = [\n 'codex', # ours\n]\n[skills]\n", "agents = [\n 'codex', # ours\n]\nregistry = \"r.example/t\"\n[skills]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.after, edited(t, test.before, test.edit))
			crlf := strings.NewReplacer("\n", "\r\n").Replace
			assert.Equal(t, crlf(test.after), edited(t, crlf(test.before), test.edit), "CRLF")
			assert.Equal(t, test.after, edited(t, "\ufeff"+test.before, test.edit), "BOM")
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(test.before)
			require.NoError(t, err)
			assert.Equal(t, test.after, edited(t, wide, test.edit), "UTF-16")
			assert.Equal(t, wide, edited(t, wide, func(*Manifest) {}), "no edit")
		})
	}
}

func TestSkillsInOneInlineTableAreReadButNotEdited(t *testing.T) {
	m, err := Parse([]byte("\nskills = { a = '1' }\n"))
	require.NoError(t, err)
	require.Equal(t, map[string]Entry{"a": ranged("1")}, m.Skills)
	m.Skills["b"] = ranged("2")
	_, err = m.Encode()
	assert.EqualError(t, err, "shelf.toml:2: shelf can edit skills only when it is written as a [skills] section")
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"format = 3\nnovel = 1":                               "format version 3",
		"\nregistri = 'x'":                                    `:2: unknown key "registri"`,
		"agents = ['clod']":                                   `unknown agent "clod"`,
		"[budget]\nindex = '2000'":                            ":2: index must be a whole number",
		"[skills]\na = 1.2":                                   ":2: a must be text in quotes",
		"[skills]\na = 'newest'":                              "not a range",
		"[skills]\nShelf = '1'":                               "reserved",
		"[skills]\na = { path = 'x', ref = 'main' }":          "only git and oci",
		"[skills]\na = { path = 'x', oci = 'r.example/a' }":   "two sources",
		"[skills]\na = { path = 'x.zip', skill = '../../y' }": "not a folder inside",
		string(manyEntries(MaxSkills + 1)):                    "at most 20000",
	} {
		_, err := Parse([]byte(source))
		assert.ErrorContains(t, err, want, "%.60s", source)
	}
}

func manyEntries(n int) []byte {
	data := []byte("[skills]\n")
	for i := range n {
		data = fmt.Appendf(data, "# why\nskill-%05d = { oci = \"r.example/t/s%[1]d\", version = \"^1\" }\n", i)
	}
	return data
}

// BenchmarkEdit replaces every other entry. Time per entry should not grow with their number.
func BenchmarkEdit(b *testing.B) {
	for _, n := range []int{MaxSkills / 10, MaxSkills} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			data := manyEntries(n)
			for b.Loop() {
				m, err := Parse(data)
				require.NoError(b, err)
				for i := 0; i < n; i += 2 {
					delete(m.Skills, fmt.Sprintf("skill-%05d", i))
					m.Skills[fmt.Sprintf("skill-%05d-new", i)] = ranged("^2")
				}

				_, err = m.Encode()
				require.NoError(b, err)
			}

			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/entry")
		})
	}
}
