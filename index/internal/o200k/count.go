package o200k

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// These bound a memo to a few megabytes.
const (
	maxMemoPieces = 100_000
	maxMemoBytes  = 64 // of one piece
)

// A memo holds the counts of pieces. Text repeats its words, and looking one up
// is many times quicker than having the codec merge it again.
type memo map[string]int

// memos gives each goroutine its own, so that counting takes no lock.
var memos = sync.Pool{New: func() any { return memo{} }}

// Count returns the number of tokens in text, loading the vocabulary if needed.
func Count(text string) int {
	if !utf8.ValidString(text) { // its runes would not add up to its bytes
		return countAfresh(text)
	}

	known := memos.Get().(memo)
	defer memos.Put(known)

	tokens := 0
	for runes := []rune(text); len(runes) > 0; {
		length, size := piece(runes), 0
		for _, r := range runes[:length] {
			size += utf8.RuneLen(r)
		}

		tokens += known.count(text[:size])
		runes, text = runes[length:], text[size:]
	}
	return tokens
}

func (m memo) count(piece string) int {
	if len(piece) > maxMemoBytes {
		return countAfresh(piece)
	}
	if tokens, ok := m[piece]; ok {
		return tokens
	}

	if len(m) == maxMemoPieces {
		clear(m)
	}

	tokens := countAfresh(piece)
	m[strings.Clone(piece)] = tokens // a copy, or the whole text would stay in memory
	return tokens
}

func countAfresh(text string) int {
	tokens, _ := load().Count(text) // fails only on a time-out or strict decoding; neither is set
	return tokens
}
