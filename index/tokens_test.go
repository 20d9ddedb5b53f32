package index_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/skill"
)

func ExampleCount() {
	fmt.Println(index.Count("Hello, world!"))
	// Output: 4
}

func TestMeasure(t *testing.T) {
	measure := func(description string) index.Tokens {
		bundle, err := skill.NewBundle([]skill.File{
			{Path: "SKILL.md", Data: []byte(document("a", description))},
			{Path: "plain.md", Data: []byte("hello world")},
			{Path: "utf16.md", Data: []byte("\xff\xfeh\x00i\x00")},
			{Path: "logo.png", Data: []byte("\x89PNG\r\n\x1a\n")},
			{Path: "table.bin", Data: []byte("abc\x00def")},
		}, "a")

		require.NoError(t, err)
		return index.Measure(bundle)
	}

	want := index.Tokens{Index: index.Count("- a: Greets.\n"), Body: index.Count("Body of a.\n"), Resources: 3}
	assert.Equal(t, want, measure("Greets."))
	want.Index = 0
	assert.Equal(t, want, measure("Greets.\ndisable-model-invocation: true"))
}

func BenchmarkCountUnbrokenText(b *testing.B) {
	index.Count("load the vocabulary")
	for _, unit := range []string{"a", "A", "字", "=", " ", "\n", "7", "A\u0301", " \n"} {
		for _, size := range []int{100_000, 1_000_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					index.Count(text)
				}
			})
		}
	}
}
