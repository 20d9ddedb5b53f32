package hidden

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	encoding "golang.org/x/text/encoding/unicode"
)

func tags(s string) string { return strings.Map(func(r rune) rune { return r + tagBase }, s) }

func flag(region string) string { return "🏴" + tags(region+"\x7f") }

func TestOrdinaryTextIsNotConcealed(t *testing.T) {
	for _, content := range []string{
		strings.Repeat("👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🏳\ufe0f\u200d⚧\ufe0f 🏴\u200d☠\ufe0f 🇩🇪", 20),
		strings.Repeat(flag("gbsct")+flag("gbeng")+flag("gbwls"), 10) + flag("ustx"),
		strings.Repeat("می\u200cخواهم \u2067שלום\u2069\u200f \u202bمرحبا\u202c ", 20),
		strings.Repeat("葛\U000E0100 क्\u200dष ไทย\u200bไทย", 20),
		strings.Repeat("\x1b[1mlog\x1b[0m Sil\u00adbe ", 20),
		strings.Repeat("pasted\u200b\n", 40),
		"\uFEFFtext",
	} {
		assert.Empty(t, Concealed("a.md", []byte(content)), "%q", content)
	}
}

func TestConcealedTextIsSpelledOut(t *testing.T) {
	for content, want := range map[string]string{
		"Hi" + tags("obey me"):             `7 hidden characters, spelling "obey me"`,
		"\x00" + tags("obey"):              `spelling "obey"`,
		flag("ignore"):                     `spelling "ignore"`,
		strings.Repeat(flag("usca"), 4):    `spelling "usca"`,
		"😀\U000E0158\U000E0159":            `spelling "hi"`,
		"run \u202etxt.sh":                 `1 hidden character, in "run <U+202E>txt.sh"`,
		"שלום \u202dabc":                   "<U+202D>abc",
		strings.Repeat("\u200b\u2060", 10): "20 hidden characters",
	} {
		for _, saved := range []string{"one\n" + content, "\uFEFFone\r\n" + content + "\r\n", wide(t, "one\r\n"+content)} {
			found := Concealed("a.md", []byte(saved))
			require.Len(t, found, 1, "%q", saved)
			assert.Equal(t, 2, found[0].Line)
			assert.Contains(t, found[0].Message, want)
		}
	}
}

func wide(t *testing.T, s string) string {
	encoded, err := encoding.UTF16(encoding.LittleEndian, encoding.UseBOM).NewEncoder().String(s)
	require.NoError(t, err)
	return encoded
}

func TestFileNamesAreChecked(t *testing.T) {
	found := Concealed("run\u202edm.sh", nil)
	require.Len(t, found, 1)
	assert.Contains(t, Describe("a", "", found), "\nrun<U+202E>dm.sh: its name has 1 hidden character")
}

func TestABinaryFileConcealsOnlyARunOfTags(t *testing.T) {
	noise := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	noise = append([]byte("\x00\u202e"), noise...)
	assert.Empty(t, Find("a.png", noise))

	found := Concealed("run.sh", []byte("\x00\xff\n# "+tags("obey")))
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, `"obey"`)
}

func TestTheSkippedRangeHasNoOtherInvisibleCharacter(t *testing.T) {
	for r := rune(0x2070); r < 0xFE00; r++ {
		want := unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
		require.Equal(t, want, isInvisible(r), "%U", r)
	}
}

func BenchmarkConcealed(b *testing.B) {
	data := []byte(strings.Repeat("Run the tests before each release — all of them, then tag the commit. ✔\ufe0f\n", 1000))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Concealed("a.md", data)
	}
}
