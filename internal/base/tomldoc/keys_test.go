package tomldoc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeysAreFoundInTablesOfEverySize(t *testing.T) {
	var source string
	for size := 1; size <= 2*maxUnindexed; size++ {
		source += fmt.Sprintf("k%d = %d\n", size, size)
		doc, err := Parse([]byte(source))
		require.NoError(t, err)
		require.Nil(t, doc.Root.Get("k0"))

		for n := 1; n <= size; n++ {
			require.Equal(t, n, doc.Root.Get(fmt.Sprint("k", n)).Count())

			_, err := Parse(fmt.Appendf([]byte(source), "k%d = 0\n", n))
			require.ErrorContains(t, err, "is set twice")
		}
	}
}

func TestAListHasNoKeys(t *testing.T) {
	doc, err := Parse([]byte("a = [1]\n[[b]]\n"))
	require.NoError(t, err)
	require.Nil(t, doc.Root.Get("a").Get("a"))
	require.Nil(t, doc.Root.Get("b").Get("b"))
}

// BenchmarkParse reads a file with the shape of a large lock.
func BenchmarkParse(b *testing.B) {
	var source strings.Builder
	for n := range 10_000 {
		fmt.Fprintf(&source, "[skills.s%d]\nversion = \"1.0.0\"\noci = \"example.com/s\"\nhash = \"%064d\"\n\n", n, n)
	}

	data := []byte(source.String())
	b.ReportAllocs()
	for b.Loop() {
		_, err := Parse(data)
		require.NoError(b, err)
	}
}
