package page

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Shown spells out the characters that an agent reads and a person does not see.
func Shown(s string) string { return text.Printable(hidden.Reveal(s)) }

// marked is [Shown] as HTML, with what was spelled out highlighted.
func marked(s string) template.HTML { return highlight(template.HTMLEscapeString(Shown(s))) }

var spelledOut = lazy.Regexp(`(?:&lt;U\+[0-9A-F]{4,6}&gt;)+`)

// highlight takes HTML that is already safe.
func highlight(safe string) template.HTML {
	return template.HTML(spelledOut().ReplaceAllString(safe, "<mark>$0</mark>"))
}

// tellTwinsApart spells out the difference between a removed and an added line
// that would look the same. [Shown] is not enough, since it leaves odd spaces
// alone, and the joiners that emoji and some scripts need.
func tellTwinsApart(lines []Line) {
	removed := map[string]string{} // by appearance
	for _, line := range lines {
		if line.Kind == "del" {
			removed[appearance(line.Text)] = line.Text
		}
	}

	twins := map[string]bool{}
	for _, line := range lines {
		look := appearance(line.Text)
		if other, found := removed[look]; found && line.Kind == "add" && other != line.Text {
			twins[look] = true
		}
	}

	for i, line := range lines {
		if line.Kind != "" && twins[appearance(line.Text)] {
			lines[i].Text = spellBlanks(line.Text)
		} else {
			lines[i].Text = strings.TrimSuffix(line.Text, "\r")
		}
	}
}

// appearance is what a reader would see of a line.
func appearance(line string) string {
	visible := strings.Map(func(r rune) rune {
		switch {
		case hasNoWidth(r):
			return -1
		case isOddSpace(r):
			return ' '
		}
		return r
	}, line)

	return strings.TrimRightFunc(visible, unicode.IsSpace)
}

// spellBlanks spells out odd spaces, trailing ones, and characters with no width.
func spellBlanks(line string) string {
	line = hidden.Reveal(line)
	end := len(strings.TrimRightFunc(line, unicode.IsSpace))

	var out strings.Builder
	for i, r := range line {
		if i >= end || hasNoWidth(r) || isOddSpace(r) {
			fmt.Fprintf(&out, "<%U>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func hasNoWidth(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func isOddSpace(r rune) bool { return r > unicode.MaxASCII && unicode.IsSpace(r) }
