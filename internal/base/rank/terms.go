package rank

import (
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

const maxWord = 40 // bytes; anything longer is data, not a word

var stopWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`about after again all also am an and any are as at be because been before being
		both but by can could did do does don each for from had has have he her here his how if in into is it its just ll
		may me more most must my no not now of on only or other our out over please re same she should so some such than
		that the their them then there these they this those to too up us ve very was we were what when where which while
		who why will with would you your`) {
		words[word] = true
	}
	return words
})

// IsStopWord reports whether a lower-case word is too common to say what a text is about.
func IsStopWord(word string) bool { return stopWords()[word] }

// stems remembers each word's term, which is empty for a stop word.
type stems map[string]string

func (s stems) of(word string) string {
	term, known := s[word]
	if !known {
		if lower := strings.ToLower(word); !stopWords()[lower] {
			env := snowballstem.NewEnv(lower)
			english.Stem(env)
			term = strings.Clone(env.Current())
		}
		s[strings.Clone(word)] = term
	}
	return term
}

// unspaced reports whether r is of a script whose words spaces do not delimit.
func unspaced(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// isWordRune reports whether r can be part of a word that spaces delimit.
func isWordRune(r rune) bool {
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

// spellOut gives C++, C# and F# as a skill's name has to spell them. Any other
// word stays as it is. rest is the text after the word.
func spellOut(word, rest string) string {
	isC, isF := word == "C" || word == "c", word == "F" || word == "f"
	switch {
	case isC && strings.HasPrefix(rest, "++"):
		return "cpp"
	case (isC || isF) && strings.HasPrefix(rest, "#"):
		return word + "sharp"
	}
	return word
}

// split emits the terms of text: stems, the parts of identifiers, and
// overlapping pairs of unspaced characters.
func (s stems) split(text string, emit func(term string)) {
	word := func(w string) {
		if len(w) > 1 && len(w) <= maxWord {
			if term := s.of(w); term != "" {
				emit(term)
			}
		}
	}

	start, part, pair, paired := -1, 0, -1, false
	var last rune
	text += " "
	for i, r := range text {
		dense := unspaced(r)
		if isWordRune(r) {
			if start < 0 {
				start, part = i, i
			} else if unicode.IsUpper(r) && unicode.IsLower(last) {
				word(text[part:i])
				part = i
			}
		} else if start >= 0 {
			word(spellOut(text[start:i], text[i:]))
			if part > start {
				word(text[part:i])
			}
			start = -1
		}

		switch {
		case dense && pair >= 0:
			emit(text[pair : i+len(string(r))])
			pair, paired = i, true
		case dense:
			pair, paired = i, false
		case pair >= 0:
			if !paired {
				emit(text[pair:i])
			}
			pair = -1
		}

		last = r
	}
}
