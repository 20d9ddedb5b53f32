package notes

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/markdown"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A document is a note's lines as written, and where its parts lie among them.
type document struct {
	lines    []string // each with its own ending
	newline  string
	encoding encoding.Encoding

	title    string
	chinese  bool // the headings are in Chinese
	headings []heading
	entries  []entry
	unclosed string // what would end the code block or comment that runs to the end
}

type heading struct {
	section     Section // empty if unknown
	line, level int
}

// An entry is a list item or a paragraph: lines[start:end].
type entry struct {
	section    Section // the section that it belongs to
	under      Section // the heading that it is written under, which differs for a ticked step
	start, end int
	text       string // on one line, without marker or checkbox
	first      string // the part of text that is on its first line
	marker     string // empty for a paragraph
	checkbox   bool
	inline     bool // it follows a colon on its heading's line
}

// labelLevel is that of a line like "**Goal:**", which any heading ends.
const labelLevel = 7

var (
	headingLine = lazy.Regexp(`^ {0,3}(#{1,6})([\s\pZ].*|\p{Han}.*)$`)
	itemLine    = lazy.Regexp(`^\s*([-*+](?:[\s\pZ]+|$)|\d{1,3}[.)][\s\pZ]+|\d{1,3}、)(\[[ xX]\](?:[\s\pZ]+|$))?`)
)

func parse(data []byte) *document {
	d := &document{lines: slices.Collect(strings.Lines(text.Decode(data))), newline: "\n", encoding: text.EncodingOf(data)}

	if len(d.lines) > 0 && strings.HasSuffix(d.lines[0], "\r\n") {
		d.newline = "\r\n"
	}

	d.scan()
	return d
}

func (d *document) String() string { return strings.Join(d.lines, "") }

func (d *document) bytes() ([]byte, error) { return d.encoding.NewEncoder().Bytes([]byte(d.String())) }

func (d *document) scan() {
	d.title, d.headings, d.entries = "", nil, nil
	var within heading
	var closer string // of the code block or comment that is open
	itemIndent := -1  // of the item that deeper lines belong to
	for i := d.afterFrontmatter(); i < len(d.lines); i++ {
		line := strings.TrimRight(d.lines[i], " \t\r\n")
		bare := strings.TrimSpace(line)
		indent := len(line) - len(bare)
		nested := itemIndent >= 0 && indent > itemIndent && bare != ""
		if nested {
			d.entries[len(d.entries)-1].end = i + 1
		} else if bare != "" && closer == "" {
			itemIndent = -1
		}

		fenceMarks, _ := markdown.ParseFence(bare)
		switch {
		case closer != "":
			if strings.Contains(bare, closer) {
				closer = ""
			}
			continue
		case fenceMarks != "":
			closer = fenceMarks
			continue
		case strings.HasPrefix(bare, "<!--"):
			if !strings.Contains(bare, "-->") {
				closer = "-->"
			}
			continue
		case nested || strings.Trim(bare, "-=*_ ") == "":
			continue
		}

		if item := itemLine().FindStringSubmatch(line); item != nil {
			e := entry{section: within.section, under: within.section, start: i, end: i + 1,
				first: line[len(item[0]):], marker: item[1], checkbox: item[2] != ""}
			if e.checkbox && (e.under == "" || e.under == Todo || e.under == Doing) {
				e.section = cmp.Or(e.under, Todo)
				if item[2][1] != ' ' {
					e.section = Done
				}
			}
			d.entries, itemIndent = append(d.entries, e), indent
		} else if level, words := d.headingAt(i, line); level > 0 {
			within = d.addHeading(within, heading{sectionOf(words), i, level}, words)
		} else if within.section == Goal && d.continuesParagraph(i) {
			d.entries[len(d.entries)-1].end++
		} else {
			d.entries = append(d.entries, entry{section: within.section, under: within.section, start: i, end: i + 1, first: bare})
		}
	}

	d.unclosed = closer
	for i, e := range d.entries {
		d.entries[i].text = text.Line(e.first + " " + strings.Join(d.lines[e.start+1:e.end], " "))
	}

	d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.section == "" || isPlaceholder(e.text) })
}

// continuesParagraph reports whether line i comes straight after an entry that is a paragraph.
func (d *document) continuesParagraph(i int) bool {
	if len(d.entries) == 0 {
		return false
	}

	last := d.entries[len(d.entries)-1]
	return last.end == i && last.marker == ""
}

// afterFrontmatter is the index of the body's first line. Fences that are never
// closed, or that follow other text, are rules in the note itself.
func (d *document) afterFrontmatter() int {
	parsed, err := skill.Parse([]byte(d.String()), "")
	if err != nil || !parsed.OpensWithFrontmatter() {
		return 0
	}
	return parsed.BodyLine - 1
}

// headingAt gives level 0 for a line that is no heading.
func (d *document) headingAt(i int, line string) (level int, words string) {
	if match := headingLine().FindStringSubmatch(line); match != nil {
		return len(match[1]), match[2]
	}

	if i+1 < len(d.lines) {
		if next := strings.TrimSpace(d.lines[i+1]); strings.HasPrefix(next, "===") {
			return 1, line
		} else if strings.HasPrefix(next, "---") && sectionOf(line) != "" {
			return 2, line
		}
	}

	if (strings.HasPrefix(line, "**") || strings.ContainsAny(line, ":：")) && sectionOf(line) != "" {
		return labelLevel, line
	}
	return 0, ""
}

// addHeading records a heading, and returns the one that governs the lines below it.
func (d *document) addHeading(within, h heading, words string) heading {
	label, after, _ := strings.Cut(strings.Replace(words, "：", ":", 1), ":")
	after = strings.Trim(after, " *")
	if h.level == 1 && len(d.headings) == 0 && (h.section == "" || after != "") {
		d.title, h.section = text.Line(words), ""
	}
	if h.section == "" && within.section != "" && h.level > within.level {
		return within
	}

	d.headings = append(d.headings, h)
	if h.section != "" {
		d.chinese = hasChinese(label)
		if after != "" {
			d.entries = append(d.entries, entry{section: h.section, under: h.section, start: h.line, end: h.line + 1, first: after, inline: true})
		}
	}
	return h
}

func isPlaceholder(s string) bool {
	return slices.Contains([]string{"", "none", "nothing", "none yet", "n/a", "无", "暂无", "無"}, strings.ToLower(strings.Trim(s, " ()（）_*.。-—")))
}

func (d *document) in(wanted ...Section) (found []entry) {
	for _, e := range d.entries {
		if slices.Contains(wanted, e.section) {
			found = append(found, e)
		}
	}
	return found
}
