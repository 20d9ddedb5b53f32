package text

import "strings"

// Inert makes s one line for a prompt, clipped to limit characters, that opens
// and closes no tag.
func Inert(s string, limit int) string {
	if runes := []rune(Line(s)); len(runes) > limit {
		s = string(runes[:limit-1]) + "…"
	} else {
		s = string(runes)
	}
	return strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(s)
}
