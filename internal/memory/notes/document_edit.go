package notes

import (
	"slices"
	"strconv"
	"strings"
)

// splice replaces lines[from:to] and parses the note again, which invalidates earlier
// entries.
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
