package text

import "strings"

// Inert makes s one line for a prompt, clipped to limit characters, that opens
// and closes no tag.
func Inert(s string, limit int) string {
	s = Clip(Line(s), limit)
	return strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(s)
}
