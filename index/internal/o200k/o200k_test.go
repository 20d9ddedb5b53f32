package o200k

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dlclark/regexp2/v2"
	"github.com/stretchr/testify/require"
)

var alphabet = []rune("asStrelLvmdAZ'''   \n\n\r\t/.-19²Ⅷ字ǅʰªé\u0301\u00a0\u0085\u2028\u3000\x7f\x00🙂")

func TestPiecesFollowThePattern(t *testing.T) {
	interpreted := regexp2.MustCompile("(?:"+pattern+")", regexp2.None) // no engine is registered for this spelling
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := make([]rune, 1+random.IntN(8))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}

		match, err := interpreted.FindRunesMatch(text)
		require.NoError(t, err)
		require.Equal(t, match.String(), string(text[:piece(text)]), "%q", string(text))
	}
}

func TestTheCodecUsesThosePieces(t *testing.T) {
	_, tokens, err := load().Encode("a\n \nb\x7f")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "\n \n", "b", "\x7f"}, tokens)
}

func TestCountAgreesWithTheCodec(t *testing.T) {
	for _, text := range []string{"", "caf\xe9 au lait", "\uFFFD a", strings.Repeat("a", 2*maxMemoBytes) + " b"} {
		require.Equal(t, countAfresh(text), Count(text), "%q", text)
	}

	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := make([]rune, 1+random.IntN(16))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		require.Equal(t, countAfresh(string(text)), Count(string(text)), "%q", string(text))
	}
}
