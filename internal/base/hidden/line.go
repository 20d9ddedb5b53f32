package hidden

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
)

const (
	softHyphen     = 0xAD
	zeroWidthSpace = 0x200B
	nonJoiner      = 0x200C
	joiner         = 0x200D
	emojiSelector  = 0xFE0F
	blackFlag      = 0x1F3F4
	tagBase        = 0xE0000 // ASCII's invisible twin starts here
	cancelTag      = 0xE007F
	selectorBase   = 0xE0100 // the selectors for variants of Han characters start here

	// So many invisible characters on one line can encode a message.
	enoughForAMessage = 16
	// More flags on a line than this, of regions that few fonts draw, can too.
	maxRareFlags = 3
)

// A line is its characters, and the positions of those that are hidden.
type line struct {
	runes  []rune
	hidden []int
}

func scanLine(content string) line {
	if !strings.ContainsFunc(content, isInvisible) {
		return line{}
	}

	l := line{runes: []rune(strings.TrimRight(content, "\r\n"))}
	rightToLeft := strings.ContainsFunc(content, isRightToLeft)
	rareFlags := 0
	for i := 0; i < len(l.runes); i++ {
		r := l.runes[i]
		switch {
		case r == blackFlag:
			region := flagRegion(l.runes[i+1:])
			common := region == "gbeng" || region == "gbsct" || region == "gbwls"
			if region != "" && !common {
				rareFlags++
			}
			if common || (region != "" && rareFlags <= maxRareFlags) {
				i += len(region) + 1
			}
		case !isInvisible(r) || isOrdinaryUse(l.at(i-1), r, l.at(i+1)):
		case rightToLeft && unicode.Is(unicode.Bidi_Control, r) && !isOverride(r):
		default:
			l.hidden = append(l.hidden, i)
		}
	}

	return l
}

// at gives a space beyond either end.
func (l *line) at(i int) rune {
	if i < 0 || i >= len(l.runes) {
		return ' '
	}
	return l.runes[i]
}

func (l *line) keepTags() {
	l.hidden = slices.DeleteFunc(l.hidden, func(i int) bool { return !isTag(l.runes[i]) })
}

func (l *line) conceals() bool {
	count := 0
	for _, i := range l.hidden {
		r := l.runes[i]
		if concealsAlone(r) {
			return true
		}

		// Coloured logs and hyphenated prose are full of these.
		ordinary := unicode.IsControl(r) || (r == softHyphen && unicode.IsLetter(l.at(i-1)))
		if !ordinary {
			count++
		}
	}

	return count >= enoughForAMessage
}

func concealsAlone(r rune) bool { return isOverride(r) || r >= tagBase }

func isOverride(r rune) bool { return r == 0x202D || r == 0x202E }

func isTag(r rune) bool { return r >= tagBase && r <= cancelTag }

func isRightToLeft(r rune) bool {
	return unicode.IsLetter(r) &&
		unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam)
}

func isInvisible(r rune) bool {
	const hangulFiller = 0x3164

	switch {
	case r < utf8.RuneSelf:
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	case r >= 0x2070 && r < 0xFE00: // spares the tables most symbols, and Chinese, Japanese and Korean
		return r == hangulFiller
	}

	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// isOrdinaryUse reports whether r does its ordinary job in an emoji or a script.
func isOrdinaryUse(before, r, after rune) bool {
	afterNonASCII := before >= utf8.RuneSelf && !isInvisible(before)
	switch {
	case r >= selectorBase:
		return unicode.Is(unicode.Variation_Selector, r) && unicode.Is(unicode.Han, before)
	case unicode.Is(unicode.Variation_Selector, r):
		return afterNonASCII || (r == emojiSelector && strings.ContainsRune("#*0123456789", before))
	case r == joiner || r == nonJoiner:
		joinsEmoji := before == emojiSelector && !isInvisible(after)
		return afterNonASCII || joinsEmoji || unicode.Is(unicode.Arabic, after)
	case r == zeroWidthSpace: // these scripts mark the ends of words with it
		return unicode.In(before, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	}

	return false
}

// flagRegion reads the tags that make a black flag a region's, as "gbsct" makes
// it Scotland's: a country, up to three letters or digits, and the cancel tag.
func flagRegion(runes []rune) string {
	const shortest, longest = 3, 5

	length := slices.Index(runes[:min(len(runes), longest+1)], cancelTag)
	if length < shortest {
		return ""
	}

	region := make([]rune, length)
	for i := range region {
		region[i] = runes[i] - tagBase
		if !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", region[i]) {
			return ""
		}
	}

	country, err := language.ParseRegion(string(region[:2]))
	if err != nil || !country.IsCountry() {
		return ""
	}
	return string(region)
}
