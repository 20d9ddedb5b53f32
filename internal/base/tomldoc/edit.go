package tomldoc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An edit replaces a range of the source. Edits refer to the file as parsed,
// and take effect together in [Doc.Bytes].
type edit struct {
	start, end int
	text       string
}

// HasLines reports whether v is a table with a line for each key: a [section], or dotted keys.
func (v *Value) HasLines() bool {
	return v != nil && v.kind == unstable.Table && (v.end != 0 || v.prefix != "")
}

// Set gives keys of the table at path their literals, which are TOML values. An
// empty literal deletes its key. New keys keep a sorted table sorted, and
// otherwise go last.
func (d *Doc) Set(path []string, literals map[string]string) {
	table := d.Root
	for _, key := range path {
		table = table.Get(key)
		if table != nil && table.kind != unstable.Table {
			table.Fail("shelf can edit %s only when it is written as a [%s] section", key, key)
			return
		}
	}

	var own []*Value // what is written one to a line under the table's header
	for _, item := range table.Table() {
		if item.valueStart != 0 {
			own = append(own, item)
		}
	}

	if !slices.IsSortedFunc(own, func(a, b *Value) int { return strings.Compare(a.Key, b.Key) }) || table == d.Root {
		own = nil
	}

	for _, key := range slices.Sorted(maps.Keys(literals)) {
		old, literal := table.Get(key), literals[key]
		if old != nil && old.valueStart != 0 && literal != "" {
			d.edits = append(d.edits, edit{old.valueStart, old.end, literal})
			continue
		}

		d.remove(old)
		if literal != "" {
			next := sort.Search(len(own), func(i int) bool { return own[i].Key > key })
			d.insert(path, table, own[next:], Key(key)+" = "+literal+"\n")
		}
	}
}

func (d *Doc) insert(path []string, table *Value, later []*Value, line string) {
	var at int
	switch {
	case table == d.Root && table.sectionEnd == 0:
		if len(table.Items) > 0 {
			at, line = d.commentStart(table.Items[0].at), line+"\n"
		} else {
			at = len(d.source)
		}
	case table != d.Root && !table.HasLines():
		keys := make([]string, len(path))
		for i, key := range path {
			keys[i] = Key(key)
		}

		if d.added == nil {
			d.added = map[string][]string{}
		}

		header := "[" + strings.Join(keys, ".") + "]\n"
		d.added[header] = append(d.added[header], line)
		return
	case len(later) > 0:
		at = d.commentStart(later[0].at)
	default:
		at = d.lineEnd(table.sectionEnd)
	}

	d.edits = append(d.edits, edit{at, at, table.prefix + line})
}

func (d *Doc) remove(v *Value) {
	if v == nil {
		return
	}
	if v.end != 0 {
		d.edits = append(d.edits, edit{d.lineStart(v.at), d.lineEnd(v.end), ""})
	}

	for _, item := range v.Items {
		d.remove(item)
	}
}

func (d *Doc) lineStart(offset int) int { return strings.LastIndexByte(d.source[:offset], '\n') + 1 }

func (d *Doc) lineEnd(offset int) int {
	if i := strings.IndexByte(d.source[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d.source)
}

// commentStart is where the line at offset starts, with the comment above it.
func (d *Doc) commentStart(offset int) int {
	start := d.lineStart(offset)
	for start > 0 && strings.HasPrefix(strings.TrimSpace(d.source[d.lineStart(start-1):start]), "#") {
		start = d.lineStart(start - 1)
	}
	return start
}

// Bytes returns the edited file as UTF-8, with the line endings that it had.
func (d *Doc) Bytes() ([]byte, error) {
	if d.err != nil {
		return nil, d.err
	}

	newline := "\n"
	if strings.Contains(d.source, "\r\n") {
		newline = "\r\n"
	}

	var out []byte
	writeLines := func(lines string) {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, newline...)
		}
		out = append(out, strings.ReplaceAll(lines, "\n", newline)...)
	}

	slices.SortStableFunc(d.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for _, e := range d.edits {
		out = append(out, d.source[done:max(done, e.start)]...)
		done = max(done, e.end)
		if e.start == e.end {
			writeLines(e.text)
		} else {
			out = append(out, e.text...)
		}
	}

	out = append(out, d.source[done:]...)
	for _, header := range slices.Sorted(maps.Keys(d.added)) {
		if len(out) > 0 && !strings.HasSuffix(string(out), newline+newline) {
			writeLines("\n")
		}
		writeLines(header + strings.Join(d.added[header], ""))
	}

	if _, err := Parse(out); err != nil {
		return nil, &Error{1, "shelf cannot edit the file as it is written; give each table a [section] of its own"}
	}
	return out, nil
}

// Quote writes s as a TOML string.
func Quote(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}

	return out.String() + `"`
}

// List writes texts as a TOML array.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, s := range texts {
		quoted[i] = Quote(s)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Key writes a key, in quotes only where it needs them.
func Key(key string) string {
	bare := func(r rune) bool {
		return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_')
	}
	if key != "" && strings.TrimFunc(key, bare) == "" {
		return key
	}
	return Quote(key)
}
