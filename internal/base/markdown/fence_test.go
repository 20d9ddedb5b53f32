package markdown

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFenceTellsCodeFromProse(t *testing.T) {
	for document, want := range map[string]string{ // c for a line of code, p for prose
		"a\n```go\nb\n```\nc":         "pcccp",
		"````\n```\nb\n```\n````\nc":  "cccccp",
		"~~~\n```\n~~~~\nc":           "cccp",
		"```\n```go\nb":               "ccc",
		"```inline``` code\nb":        "pp",
		"  ```\r\nb\r\n  ``` \r\nc\n": "cccp",
	} {
		var fence Fence
		got := ""
		for line := range strings.Lines(document) {
			if fence.Scan(line) {
				got += "c"
			} else {
				got += "p"
			}
		}
		require.Equal(t, want, got, document)
	}
}
