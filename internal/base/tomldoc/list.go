package tomldoc

import (
	"regexp"
	"strings"
)

// Append adds text to a list of strings, and keeps the list's layout and comments.
func (d *Doc) Append(list *Value, text string) {
	if len(list.Items) == 0 {
		d.edits = append(d.edits, edit{list.valueStart, list.valueStart + 1, "[" + Quote(text)})
		return
	}

	start, end := list.Items[len(list.Items)-1].span()
	d.edits = append(d.edits, edit{start, end, d.source[start:end] + ", " + Quote(text)})
}

// Drop takes the item at index i, with one comma, out of a list of strings. It undoes [Doc.Append].
func (d *Doc) Drop(list *Value, i int) {
	start, end := list.Items[i].span()
	if i > 0 {
		_, previousEnd := list.Items[i-1].span()
		if strings.TrimSpace(d.source[previousEnd:start]) == "," {
			d.edits = append(d.edits, edit{previousEnd, end, ""})
			return
		}
	}

	comma := regexp.MustCompile(`^\s*,[ \t]*`).FindString(d.source[end:])
	d.edits = append(d.edits, edit{start, end + len(comma), ""})
}

func (v *Value) span() (start, end int) {
	return int(v.raw.Offset), int(v.raw.Offset + v.raw.Length)
}

// LineStart is the offset of the line that holds v's key, in the file as UTF-8.
func (v *Value) LineStart() int { return v.doc.lineStart(v.at) }
