// Package o200k counts tokens in the o200k_base vocabulary. Start with [Count].
//
// The tokenizer module supplies the vocabulary and the merging. Its generated
// matcher, which first cuts text into pieces, is replaced: that one drops DEL,
// and cuts a run of blank lines at its first newline instead of its last, which
// miscounts and takes quadratic time.
package o200k

import (
	"strings"
	"sync"
	"unicode"

	"github.com/dlclark/regexp2/v2"
	"github.com/tiktoken-go/tokenizer/codec" // unlike its parent, links only the vocabulary named
)

// pattern defines the pieces. It must be spelled as the codec spells it.
const pattern = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
	`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
	`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`

var load = sync.OnceValue(func() *codec.Codec {
	regexp2.RegisterEngine(pattern, regexp2.RuntimeEngineData{
		CapSize:       1,
		FindFirstChar: func(r *regexp2.Runner) bool { return r.Runtextpos < len(r.Runtext) },
		Execute: func(r *regexp2.Runner) error {
			start := r.Runtextpos
			r.Runtextpos += piece(r.Runtext[start:])
			r.Capture(0, start, r.Runtextpos)
			return nil
		},
	}, regexp2.None)
	return codec.NewO200kBase()
})

// piece is the length of pattern's match at the start of text, which is not empty.
func piece(text []rune) int {
	first := text[0]
	if unicode.IsNumber(first) {
		return span(text[:min(len(text), 3)], 0, unicode.IsNumber)
	}

	start := 0
	if !newline(first) && !unicode.IsLetter(first) {
		start = 1 // a word takes one space or sign before it
	}

	end, lowercase := word(text, start)
	if !lowercase && unicode.IsMark(first) {
		end = 1 // a mark is itself a lowercase word, and those come first
	}
	if end > 0 {
		return end + contraction(text[end:])
	}

	start = 0
	if first == ' ' {
		start = 1
	}

	end = span(text, start, sign)
	if end > start {
		return span(text, end, func(r rune) bool { return newline(r) || r == '/' })
	}
	return spaces(text)
}

// word returns the end of the word at start, or 0, and whether it ends in lowercase.
func word(text []rune, start int) (end int, lowercase bool) {
	capitals := span(text, start, upper)
	end = span(text, capitals, lower)
	if end > capitals {
		return end, true
	}

	for ; end > start; end-- {
		if lower(text[end-1]) {
			return end, true
		}
	}

	if capitals == start {
		return 0, false
	}
	return capitals, false
}

func contraction(text []rune) int {
	if len(text) == 0 || text[0] != '\'' {
		return 0
	}

	for _, ending := range []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if len(text) >= len(ending) && strings.EqualFold(string(text[:len(ending)]), ending) {
			return len(ending)
		}
	}
	return 0
}

// spaces runs to the last newline, or else leaves one space for what follows.
func spaces(text []rune) int {
	all := span(text, 0, unicode.IsSpace)
	for end := all; end > 0; end-- {
		if newline(text[end-1]) {
			return end
		}
	}

	if all > 1 && all < len(text) {
		return all - 1
	}
	return all
}

func span(text []rune, i int, is func(rune) bool) int {
	for i < len(text) && is(text[i]) {
		i++
	}
	return i
}

// Marks, and letters without case, count as both upper and lower.
func upper(r rune) bool { return wordRune(r) && !unicode.IsLower(r) }
func lower(r rune) bool { return wordRune(r) && !unicode.IsUpper(r) && !unicode.IsTitle(r) }

func wordRune(r rune) bool {
	return unicode.IsLetter(r) || (r > unicode.MaxLatin1 && unicode.IsMark(r))
}
func sign(r rune) bool    { return !unicode.IsSpace(r) && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
func newline(r rune) bool { return r == '\n' || r == '\r' }
