package memory

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Why a line of a list is not taken for a fact.
const (
	whyHeading    = "a heading"
	whyProse      = "not marked as an item"
	whyIndexEntry = "only a link to a file"
)

// A listLine is an item of a list, or a line that was skipped.
type listLine struct {
	number int // from 1
	text   string
	why    string // it was skipped
}

const (
	space   = `[\t\p{Zs}]`
	numeral = `(?:\p{Nd}{1,4}|[一二三四五六七八九十百]{1,4})`
)

var (
	// itemMark captures the text after a bullet or a number. One with no space
	// after it must not be the start of -5, -v, *this* or 1.5.
	itemMark = lazy.Regexp(`^(?:` + strings.Join([]string{
		`(?:[-*+]|[a-z][.)]|[A-Z]\)|[ivx]{2,4}[.)]|` + numeral + `[.．:])(?:` + space + `+|$)(.*)`,
		`(?:[•◦▪▫‣⁃∙·・●○■□◆◇▶►▸➤→✓✔☐☑\x{F0A7}\x{F0B7}①-⒛❶-❿㈠-㈩]\x{FE0F}?|[(（]?` + numeral + `[)）]|` + numeral + `、|第` + numeral + `[，、：])(.*)`,
		`(?:[–—−－＊＋]|` + numeral + `[.．。：])(\P{Nd}.*)`,
		`[-+]((?:\pL\pL|\p{Lo}|\p{Lu}['’ ]\pL).*)`,
		`\*(\pL[^*]*)`,
	}, "|") + `)$`)
	leadingDate = lazy.Regexp(`^` + `\[(?:\d[\d/.年月日-]{3,}|\pL+\.? [\d, ]*\d{4}|(?i:(?:date )?unknown(?: date)?))\]` + `(?:[.:：]|` + space + `+[-–—]` + space + `)?` + space + `*(\PZ.*)$`)
	indexEntry  = lazy.Regexp(`^\[[^\]]*\]\([^):]+\.md\)`)
	heading     = lazy.Regexp(`^#(?:#|` + space + `)|[:：][*_]*$`)
)

// readList takes the marked items of a list with the lines that continue them,
// or every line where none is marked. Each other line that holds a word is
// returned as skipped.
func readList(list string) (items, skipped []listLine) {
	list = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text.Unstyled(list))
	list = strings.Replace(list, indexMarker, "\n", 1)
	lines := strings.Split(list, "\n")

	anyMarked := false
	for _, line := range lines {
		_, rest := cutIndent(line)
		fact, marked := cutMark(rest)
		anyMarked = anyMarked || (marked && len(words(fact)) > 0)
	}

	for i := 0; i < len(lines); i++ {
		indent, line := cutIndent(lines[i])
		fact, marked := cutMark(line)
		found := listLine{number: i + 1, text: fact}
		first, _ := utf8.DecodeRuneInString(line)

		switch {
		case marked || (anyMarked && unicode.Is(unicode.So, first)): // an emoji for a bullet
			more, count := continuation(lines[i+1:], indent)
			found.text = strings.TrimSpace(fact + more)
			i += count
		case isFence(line):
			continue
		case heading().MatchString(line):
			found.why = whyHeading
		case anyMarked:
			found.why = whyProse
		}

		if indexEntry().MatchString(found.text) {
			found.why = whyIndexEntry
		}

		switch {
		case !strings.ContainsFunc(found.text, isContent): // a rule, or an empty item
		case found.why == "":
			items = append(items, found)
		default:
			skipped = append(skipped, found)
		}
	}

	return items, skipped
}

func isContent(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.So) }

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && len(words(line)) <= 1
}

// cutIndent gives a line's indent in columns, and its text. A quotation's >
// counts as indent.
func cutIndent(line string) (indent int, rest string) {
	for i, r := range line {
		switch {
		case r == '\t':
			indent += 4
		case r == '\u3000':
			indent += 2
		case unicode.IsSpace(r) || (r == '>' && strings.HasPrefix(line[i:], "> ")):
			indent++
		case r != '\uFEFF' && r != '\u200B':
			return indent, strings.TrimSpace(line[i:])
		}
	}
	return indent, ""
}

// cutMark takes an item's bullet or number, and its date, off a line.
func cutMark(line string) (fact string, marked bool) {
	fact = line
	if match := itemMark().FindStringSubmatch(fact); match != nil {
		fact, marked = strings.TrimSpace(strings.Join(match[1:], "")), true
	}
	if match := leadingDate().FindStringSubmatch(fact); match != nil && !indexEntry().MatchString(fact) {
		fact, marked = match[1], true
	}
	return fact, marked
}

// continuation gives the text that goes on from an item, and how many of the
// lines it takes: those indented under the item, and the rest of a wrapped sentence.
func continuation(lines []string, itemIndent int) (more string, count int) {
	var out strings.Builder
	for i, raw := range lines {
		indent, line := cutIndent(raw)
		if line == "" {
			continue
		}

		_, marked := cutMark(line)
		first, _ := utf8.DecodeRuneInString(line)
		nested := indent - itemIndent - 2
		switch {
		case nested >= 0:
			out.WriteString(strings.Repeat("\n", i-count+1) + strings.Repeat(" ", nested) + line)
		case i == count && !marked && unicode.IsLower(first):
			out.WriteString(" " + line)
		default:
			return out.String(), count
		}

		count = i + 1
	}

	return out.String(), count
}
