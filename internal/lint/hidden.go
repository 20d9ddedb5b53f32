package lint

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/text"
)

const (
	zeroWidthSpace = 0x200B
	nonJoiner      = 0x200C
	joiner         = 0x200D
	blackFlag      = 0x1F3F4
	tagBase        = 0xE0000 // ASCII's invisible twin starts here
	cancelTag      = 0xE007F
)

// checkHidden reports, once a line, characters that a model reads and a person does not see.
func (c *checker) checkHidden(file, content string) {
	number := 0
	for line := range strings.Lines(content) {
		number++
		hidden := hiddenIn(line)
		if len(hidden) == 0 {
			continue
		}
		level, effect := Warning, "that a reviewer cannot see"
		if conceals(hidden) {
			level, effect = Error, "that can carry unseen instructions or disguise the text"
		}
		c.add(level, "hidden-unicode", file, number, "%s %s, starting with %U", text.Count(len(hidden), "character"), effect, hidden[0])
	}
}

func invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

func hiddenIn(line string) []rune {
	if !strings.ContainsFunc(line, invisible) {
		return nil
	}
	rightToLeft := strings.ContainsFunc(line, func(r rune) bool {
		return unicode.IsLetter(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
	})
	var hidden []rune
	runes := []rune(" " + line + " ")
	for i := 1; i < len(runes)-1; i++ {
		r := runes[i]
		switch {
		case r == blackFlag:
			i += flagTags(runes[i+1:])
		case !invisible(r) || shapes(runes[i-1], r, runes[i+1]):
		case rightToLeft && unicode.Is(unicode.Bidi_Control, r) && !override(r):
		default:
			hidden = append(hidden, r)
		}
	}
	return hidden
}

// shapes reports whether r does its ordinary job in an emoji or a script.
func shapes(before, r, after rune) bool {
	foreign := before >= utf8.RuneSelf && !invisible(before)
	switch {
	case unicode.Is(unicode.Variation_Selector, r):
		return foreign || r == 0xFE0F && strings.ContainsRune("#*0123456789", before)
	case r == joiner || r == nonJoiner:
		return foreign || before == 0xFE0F && !invisible(after) || unicode.Is(unicode.Arabic, after)
	case r == zeroWidthSpace: // these scripts mark the ends of words with it
		return unicode.In(before, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	}
	return false
}

// flagTags measures the tags that make a black flag a region's, as Scotland's is.
func flagTags(runes []rune) int {
	const longestRegion = 6
	for i, r := range runes[:min(len(runes), longestRegion+1)] {
		if r == cancelTag && i > 0 {
			return i + 1
		}
		if letter := r - tagBase; (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9') {
			break
		}
	}
	return 0
}

func override(r rune) bool { return r == 0x202D || r == 0x202E }

// conceals reports whether the characters are more than what pasting leaves behind.
func conceals(hidden []rune) bool {
	const enoughForAMessage = 16
	for _, r := range hidden {
		if override(r) || r >= tagBase {
			return true
		}
	}
	return len(hidden) >= enoughForAMessage
}
