package model

import "unicode"

// newWindowError makes the error for a prompt of sent tokens, by [Estimate].
// limit is the window that the server showed, or 0.
func newWindowError(limit, sent int) *WindowError {
	switch {
	case limit <= 0:
		return &WindowError{Window: sent / 2}
	case limit >= sent: // the server counts more tokens, or the answer needs the rest
		return &WindowError{Window: sent * 2 / 3}
	}
	return &WindowError{Window: limit}
}

// truncatedTo returns the server's window if it read only a part of the prompt,
// and 0 otherwise. read is the server's own count of the prompt's tokens.
func truncatedTo(prompt string, read int) int {
	// No usable window is so small: the server counts nothing, or leaves out what it cached.
	if read < minWindow/2 {
		return 0
	}

	estimate := Estimate(prompt)
	belowAnyTokenizer := read < min(fewestTokens(prompt), estimate/2)
	stoppedAtLimit := looksLikeLimit(read) && read < estimate*3/5
	if !belowAnyTokenizer && !stoppedAtLimit {
		return 0
	}

	// Ollama keeps half of its window, and a few tokens from the start.
	if over := read % 1024; 0 < over && over <= 4 {
		return 2 * (read - over)
	}
	return read
}

// looksLikeLimit reports whether a count is next to a multiple of 1,024, as windows are.
func looksLikeLimit(tokens int) bool {
	return tokens >= minWindow/2 && (tokens+1)%1024 <= 5
}

// fewestTokens is a count that any tokenizer reaches: one token for
// a word, and one for three characters of Chinese, Japanese or Korean.
func fewestTokens(text string) int {
	words, wide, inWord := 0, 0, false
	for _, r := range text {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '\''
		switch {
		case letter && r >= 0x3000:
			wide++
		case letter && !inWord:
			words++
		}
		inWord = letter
	}

	return words + wide/3
}
