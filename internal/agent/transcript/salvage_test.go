package transcript

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADamagedLogGivesItsWholeRecords(t *testing.T) {
	a, b, c := claudeLine("user", "1", "", `"a"`), claudeLine("user", "2", "1", `"b"`), claudeLine("user", "3", "2", `"c"`)
	padding := strings.Repeat("\x00", 2*readBuffer)

	for name, tc := range map[string]struct{ input, line string }{
		"padding first":    {padding + a + b + c, "1"},
		"padding within":   {a + padding + b + c, "2"},
		"padding last":     {a + b + c + padding, "4"},
		"cut and padded":   {a + b[:20] + "\x00\x00" + b + c, "2"},
		"cut last line":    {a + b + c + a[:30], "4"},
		"glued":            {a + strings.TrimSpace(b) + c, ""},
		"all on one line":  {strings.ReplaceAll(a+b+c, "\n", ""), ""},
		"cut first, glued": {c[:30] + a + b + c, "1"},
	} {
		got := readSole(t, tc.input)
		assert.Equal(t, "a|b|c", userTurns(got), name)
		if tc.line == "" {
			assert.Empty(t, got.Skipped(), name)
		} else {
			assert.Contains(t, got.Skipped(), "at line "+tc.line+".", name)
		}
	}

	other := claudeLine("user", "9", "1", `[{"type":"text","text":"lost"}]`)
	for n := 1; n < len(other)-1; n++ {
		assert.Equal(t, "a|b|c", userTurns(readSole(t, a+other[:n]+b+c)), other[:n])
	}
}

func TestACutDocumentGivesItsWholeMessages(t *testing.T) {
	for _, cut := range []string{
		`{"messages":[{"role":"user","content":"a"},` + "\n" + `{"role":"user","content":"lo`,
		`[{"role":"user","content":"a"},{"role":"user","content":"lo`,
		`{"sessionId":"s","projectHash":"h","messages":[{"id":"1","type":"user","content":"a"},{"id":"2","ty`,
		`{"info":{},"messages":[{"info":{"role":"user"},"parts":[{"type":"text","text":"a"}]},{"info":{"role":"user"},"pa`,
		`[{"chat_messages":[{"sender":"human","text":"a"},{"sen`,
		`[{"mapping":{"1":{"message":{"author":{"role":"user"},"content":{"content_type":"text","parts":["a"]}}},"2":{"mess`,
	} {
		for _, padding := range []string{"", "\x00\x00\x00"} {
			c := readSole(t, cut+padding)
			assert.Equal(t, "a", userTurns(c), cut)
			assert.Contains(t, c.Skipped(), "cut", cut)
		}
	}
}
