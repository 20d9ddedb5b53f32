package tomldoc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidityAgreesWithTheDecoder(t *testing.T) {
	lines := []string{
		"[a]", "[b]", "[a.b]", "[a.b.c]", "[[a]]", "[[a.b]]", `["a"]`, "a = 1", "b = 'x'", "c = true", "a.b = 1", "b.c = 1", "b.d = 2",
		"a.b.c = 1", "b.c.d = 1", "a = {}", "b = { c = 1 }", "b = { c.d = 1, c.e = 2 }", "c = { a = 1, a = 2 }", "c = { a = {}, a.b = 2 }",
		"b = [{ c = 1 }]", "a = []", "# note", "a =", "d = 'x",
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var source strings.Builder
		for range 1 + random.IntN(4) {
			source.WriteString(lines[random.IntN(len(lines))] + "\n")
		}

		_, err := Parse([]byte(source.String()))
		want := toml.Unmarshal([]byte(source.String()), new(any))
		require.Equal(t, want == nil, err == nil, "%s\ndecoder: %v\nParse: %v", &source, want, err)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	for source, want := range map[string]string{
		"a =\u00a01":                                "1: the character U+00A0",
		"```toml\n":                                 "Markdown fence",
		`a = "C:\skills"`:                           "write a path with /",
		"a = ^1.2":                                  "put text in quotes",
		"a = 1\n\na = 2\n":                          "3: a is set twice",
		"[t]\r\n[u]\r\n[t]\r\n":                     "3: t is set twice",
		"a = 1\n<<<<<<< HEAD\n":                     "2: " + ConflictMessage,
		"a = 1\nb = “x”\n":                          "use straight quotes",
		"a = 1\n\nb = 'x":                           "3: ",
		"a = 1\nb =":                                "2: ",
		"\na = " + strings.Repeat("[", 8<<20):       "2: ",
		"\na = " + strings.Repeat("{a=", 4<<20):     "2: ",
		"\n" + strings.Repeat("a.", 1000) + "a = 1": "2: ",
	} {
		_, err := Parse([]byte(source))
		assert.ErrorContains(t, err, want, "%.40s", source)
	}
}

func TestValues(t *testing.T) {
	doc, err := Parse([]byte("n = 2_000\nh = 0x10\nyes = true\ns = \"\\u5b57\"\nl = [\n 'a', # first\n 'b',\n]\nminus = -1\n"))
	require.NoError(t, err)
	root := doc.Root
	assert.Equal(t, 2000, root.Get("n").Count())
	assert.Equal(t, 16, root.Get("h").Count())
	assert.True(t, root.Get("yes").Bool())
	assert.Equal(t, "字", root.Get("s").Text())
	assert.Equal(t, []string{"a", "b"}, root.Get("l").Texts())
	assert.Empty(t, root.Get("absent").Get("deeper").Text())
	require.NoError(t, doc.Err())

	root.Get("minus").Count()
	root.Get("n").Text()
	assert.EqualError(t, doc.Err(), "9: minus must be a whole number that is not negative")
}

func TestAnyTextCanBeAKeyAndAValue(t *testing.T) {
	for _, s := range []string{"", "a.b", "a b", `C:\x "y"`, "字", "\x1b[2J\n\x7f\u0085", "a]\n[b"} {
		doc, err := Parse(nil)
		require.NoError(t, err)
		doc.Set([]string{s}, map[string]string{s: Quote(s)})
		data, err := doc.Bytes()
		require.NoError(t, err)
		var got map[string]map[string]string
		require.NoError(t, toml.Unmarshal(data, &got))
		assert.Equal(t, map[string]map[string]string{s: {s: s}}, got)
	}
}
