package notes

import (
	"cmp"
	"slices"
	"strconv"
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
	chinese  bool // its headings are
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
	section    Section // where it counts
	under      Section // where it stands, which differs for a ticked step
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
			within = d.enter(within, heading{sectionOf(words), i, level}, words)
		} else if last := len(d.entries) - 1; last >= 0 && d.entries[last].end == i && d.entries[last].marker == "" && within.section == Goal {
			d.entries[last].end++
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

// enter records a heading, and returns the one that governs the lines below it.
func (d *document) enter(within, h heading, words string) heading {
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

// splice replaces lines[from:to], and so outdates every entry in hand.
func (d *document) splice(from, to int, lines ...string) {
	d.lines = slices.Replace(d.lines, from, to, lines...)
	for i := max(from-1, 0); i < from+len(lines); i++ {
		if !strings.HasSuffix(d.lines[i], "\n") && (i >= from || len(lines) > 0) {
			d.lines[i] += d.newline
		}
	}
	d.scan()
}

func (d *document) remove(e entry) {
	if line := d.lines[e.start]; e.inline {
		d.splice(e.start, e.end, strings.TrimRight(line[:strings.LastIndex(line, e.first)], " "))
	} else {
		d.splice(e.start, e.end)
	}
}

// insert ends a section with an item, in the style of the item before it.
func (d *document) insert(section Section, first string, checkbox bool, rest ...string) {
	at, marker := d.headingFor(section)+1, "- "
	if at < len(d.lines) && strings.Trim(d.lines[at], "-=\r\n") == "" && strings.TrimSpace(d.lines[at]) != "" {
		at++ // the heading's underline
	}

	for _, e := range d.entries {
		if e.under == section {
			at, checkbox = e.end, e.checkbox
			if line := d.lines[e.start]; e.marker != "" {
				marker = line[:strings.Index(line, e.marker)] + nextMarker(e.marker)
			}
		}
	}

	if checkbox && section == Done {
		marker += "[x] "
	} else if checkbox {
		marker += "[ ] "
	}

	d.splice(at, at, append([]string{marker + first}, rest...)...)
}

// headingFor finds a section's heading line, adding one if there is none.
func (d *document) headingFor(section Section) int {
	at, level := len(d.lines), 2
	for _, h := range slices.Backward(d.headings) {
		if h.section == section {
			return h.line
		}
		if h.section != "" && h.level != labelLevel {
			level = h.level
		}
		if h.section.order() > section.order() {
			at = h.line
		}
	}

	var lines []string
	if at == len(d.lines) && d.unclosed != "" {
		lines = append(lines, d.unclosed)
	}
	if at > 0 && strings.TrimSpace(d.lines[at-1]) != "" {
		lines = append(lines, "")
	}

	line := at + len(lines)
	lines = append(lines, strings.Repeat("#", level)+" "+section.heading(d.chinese))
	if at < len(d.lines) {
		lines = append(lines, "")
	}

	d.splice(at, at, lines...)
	return line
}

func markerNumber(marker string) (n int, punctuation string, ok bool) {
	punctuation = strings.TrimLeft(marker, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(marker, punctuation))
	return n, punctuation, err == nil
}

func nextMarker(marker string) string {
	if n, punctuation, ok := markerNumber(marker); ok {
		return strconv.Itoa(n+1) + punctuation
	}
	return marker
}
