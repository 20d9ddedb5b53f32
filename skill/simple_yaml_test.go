package skill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const usualFrontmatter = "name: tides\ndescription: Reads tables (high, low) at 6:00 — 潮汐.\nmetadata:\n  version: \"1.10\"\n  shelf.requires: moon@^1\nlicense: MIT\n"

func TestUsualFrontmatterIsSimple(t *testing.T) {
	_, ok := simpleMapping(strings.Split(usualFrontmatter, "\n"))
	require.True(t, ok)
}

func FuzzSimpleYAML(f *testing.F) {
	for _, document := range []string{
		usualFrontmatter, "", "a:", "a: null", "a: ~", "a: b # c", "a: b: c", "a: b:", "a: b ", "a: b: ", "a: null ", "a: \"b\" ", "a:b", "a:  b", "a: b\n  c", "a: b\n  c: d",
		"a:\n  b: c\n   d: e", "a:\n  b:\n  c: d", "a:\n  \n", "a: b\n\nc: d", "a: b\na: c", "null: a", "  a: b", "a: b\u2028c", "a: b\u0085c",
		"a: b\tc", "a: \xff", `a: "`, `a: ""`, `a: " b "`, `a: "b\n"`, `a: "b" c"`, `a: "null"`, "a: [b]", "a: *b", "a: b\n---\nc: d",
	} {
		f.Add(document)
	}

	f.Fuzz(func(t *testing.T, document string) {
		simple, ok := simpleMapping(strings.Split(document, "\n"))
		if !ok {
			return
		}

		var full yaml.Node
		require.NoError(t, yaml.Unmarshal([]byte(document), &full))
		require.Equal(t, fromNode(full.Content[0], 1), fromNode(simple, 1))

		for i, node := range full.Content[0].Content {
			require.Equal(t, node.Style, simple.Content[i].Style)
		}
	})
}
