package skill_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

func packedWords(t testing.TB, count int) []byte {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	document := []byte("---\nname: words\ndescription: Words.\n---\n")
	for range count {
		document = fmt.Appendf(document, "word%d ", random.IntN(5000))
	}

	packed, err := (&skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: document}}}).Pack("words")
	require.NoError(t, err)
	return packed
}

// A reader that failed is used again for the next archive.
func TestUnpackRefusesEveryCutAndGoesOn(t *testing.T) {
	packed := packedWords(t, 50)
	for size := range packed {
		_, err := skill.Unpack(packed[:size], "words")
		require.Error(t, err, "cut to %d of %d bytes", size, len(packed))

		_, err = skill.Unpack(packed, "words")
		require.NoError(t, err)
	}
}

func BenchmarkUnpack(b *testing.B) {
	packed := packedWords(b, 8000)
	b.ReportAllocs()
	for b.Loop() {
		_, err := skill.Unpack(packed, "words")
		require.NoError(b, err)
	}
}
