package text

import "unicode/utf8"

// Clip shortens s to limit characters, the last of which is then an ellipsis.
func Clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

// Head returns at most the first limit bytes of s, without splitting a character.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}

	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Tail returns at most the last limit bytes of s, without splitting a character.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}

	from := len(s) - limit
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	return s[from:]
}
