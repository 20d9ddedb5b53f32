package scan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzSignSet(f *testing.F) {
	all := []string{"@", "nc ", "curl", "cursor", "://", "é.env"}
	for _, text := range []string{"", "a@b", "nc", "nc ", "cur", "cucurl", "a cursor", "x:/", "x://", "\x00\x00c", "café.env"} {
		f.Add(text)
	}

	set := newSignSet(all)
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, containsAny(text, all...), set.anyIn(text))
	})
}

func BenchmarkFile(b *testing.B) {
	script := []byte(strings.Repeat("for file in \"$dir\"/*.png; do\n  convert \"$file\" -resize 50% \"out/$file\"\ndone\n", 100))

	b.SetBytes(int64(len(script)))
	for b.Loop() {
		File("resize.sh", script, true)
	}
}
