// Package tomldoc reads a TOML file with the line of every value, and edits it
// in place, keeping comments and order. Both take time linear in the file.
package tomldoc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Doc is a parsed file.
type Doc struct {
	Root   *Value
	source string
	edits  []edit
	added  map[string][]string // lines of new tables, by header
	err    error
}

// A Value is a table, an array or a scalar. Its methods treat nil as absent.
type Value struct {
	Key   string
	Items []*Value // in the order written

	doc   *Doc
	kind  unstable.Kind
	text  string
	byKey map[string]*Value // of a table with more than maxUnindexed keys

	at         int // where its key or header starts
	valueStart int
	end        int // of its own expression or header; 0 if it has none
	sectionEnd int // of the last expression under its header, or with its dotted key

	raw unstable.Range // of a string in an array

	prefix string // of a table that dotted keys made: those keys, as written
}

// An Error is a fault at one line.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Message) }

// Parse reads data in any encoding that [text.Decode] knows. Its errors are [*Error].
func Parse(data []byte) (*Doc, error) {
	d := &Doc{source: text.Decode(data)}
	d.Root = &Value{doc: d, kind: unstable.Table}
	var parser unstable.Parser
	parser.Reset([]byte(d.source))
	section := d.Root
	for d.err == nil && parser.NextExpression() {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			section = d.header(node)
			continue
		}

		value, keyEnd := d.assign(section, node)
		value.valueStart = len(d.source) - len(strings.TrimLeft(d.source[keyEnd:], " \t="))
		value.end = int(node.Raw.Offset + node.Raw.Length)
		section.sectionEnd = value.end
	}

	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		// The highlight is a tail of the input's array, so its capacity gives its place.
		offset := min(max(cap(parser.Data())-cap(syntax.Highlight), 0), len(d.source))
		return nil, d.syntaxError(offset, syntax.Message)
	}
	return d, errors.Join(d.err, parser.Error())
}

// ConflictMessage is the Message of an error at a git conflict marker.
const ConflictMessage = "a git conflict marker is left here"

func (d *Doc) syntaxError(offset int, message string) error {
	line := d.source[d.lineStart(offset):d.lineEnd(offset)]
	switch r, _ := utf8.DecodeRuneInString(d.source[offset:]); {
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>"):
		message = ConflictMessage
	case strings.ContainsAny(line, "“”‘’"):
		message = `curly quotes cannot be read; use straight quotes (")`
	case strings.HasPrefix(line, "```"):
		message = "a Markdown fence is left here"
	case r > unicode.MaxASCII && r != utf8.RuneError: // the parser names only its first byte
		message = fmt.Sprintf("the character %#U can stand only inside quotes", r)
	case strings.Contains(message, "escape"):
		message += `; write a path with / in place of \`
	case strings.Contains(message, "start of value"):
		message += "; put text in quotes"
	}

	return &Error{d.line(offset), message}
}

func (d *Doc) line(offset int) int { return 1 + strings.Count(d.source[:offset], "\n") }

const maxKeyParts = 64

// descend walks a dotted key from a table, creating what is missing.
func (d *Doc) descend(from *Value, node *unstable.Node) (value *Value, created bool, keyEnd int) {
	value = from
	dotted, start := node.Kind == unstable.KeyValue, int(node.Raw.Offset)
	for keys, depth := node.Key(), 0; d.err == nil && keys.Next(); depth++ {
		key := keys.Node()
		at := int(key.Raw.Offset)
		if depth == maxKeyParts {
			d.failAt(at, "a key has at most %d parts", maxKeyParts)
		}

		if dotted && depth > 0 {
			if !created && value.prefix == "" {
				d.failAt(at, "%s is set twice", value.Key)
			}
			value.prefix, value.sectionEnd = d.source[start:at], start+int(node.Raw.Length)
		}

		if value.kind == unstable.ArrayTable {
			value = value.Items[len(value.Items)-1]
		}
		if value.kind != unstable.Table {
			d.failAt(at, "%s is set twice", value.Key)
		}

		child := value.Get(string(key.Data))
		created = child == nil
		if created {
			child = &Value{Key: string(key.Data), doc: d, kind: unstable.Table, at: at}
			value.add(child)
		}

		value, keyEnd = child, at+int(key.Raw.Length)
	}

	return value, created, keyEnd
}

// A lock has thousands of small tables, which are quicker to search than to index.
const maxUnindexed = 12

func (v *Value) add(child *Value) {
	v.Items = append(v.Items, child)
	if len(v.Items) <= maxUnindexed {
		return
	}

	if v.byKey == nil {
		v.byKey = map[string]*Value{}
		for _, item := range v.Items {
			v.byKey[item.Key] = item
		}
	}
	v.byKey[child.Key] = child
}

func (d *Doc) header(node *unstable.Node) *Value {
	table, created, keyEnd := d.descend(d.Root, node)
	if node.Kind == unstable.ArrayTable && (created || table.kind == unstable.ArrayTable) {
		table.kind = unstable.ArrayTable
		table.Items = append(table.Items, &Value{Key: table.Key, doc: d, kind: unstable.Table})
		table = table.Items[len(table.Items)-1]
	} else if table.end != 0 || table.prefix != "" || table.kind != node.Kind {
		d.failAt(keyEnd, "%s is set twice", table.Key)
	}

	table.at, table.end, table.sectionEnd = keyEnd, keyEnd, keyEnd
	return table
}

func (d *Doc) assign(table *Value, node *unstable.Node) (*Value, int) {
	value, created, keyEnd := d.descend(table, node)
	if !created {
		d.failAt(keyEnd, "%s is set twice", value.Key)
	}

	d.fill(value, node.Value())
	return value, keyEnd
}

func (d *Doc) fill(value *Value, node *unstable.Node) {
	value.text = string(node.Data)
	for children := node.Children(); d.err == nil && children.Next(); {
		if node.Kind == unstable.InlineTable {
			d.assign(value, children.Node())
			continue
		}

		item := &Value{Key: value.Key, doc: d, kind: unstable.Table, at: value.at, raw: children.Node().Raw}
		d.fill(item, children.Node())
		value.Items = append(value.Items, item)
	}
	value.kind = node.Kind
}

func (d *Doc) failAt(offset int, format string, args ...any) {
	if d.err == nil {
		d.err = &Error{d.line(offset), fmt.Sprintf(format, args...)}
	}
}

// Err is the first fault that reading a value found, or that [Value.Fail] reported.
func (d *Doc) Err() error { return d.err }

// Fail records a fault at the value's line.
func (v *Value) Fail(format string, args ...any) { v.doc.failAt(v.at, format, args...) }

// Get returns a table's value for key, or nil.
func (v *Value) Get(key string) *Value {
	if v == nil || v.kind == unstable.Array || v.kind == unstable.ArrayTable {
		return nil
	}
	if v.byKey != nil {
		return v.byKey[key]
	}

	for _, item := range v.Items {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// IsTable reports whether v is a table, however it is written.
func (v *Value) IsTable() bool {
	return v != nil && (v.kind == unstable.Table || v.kind == unstable.InlineTable)
}

// Table returns a table's values. Given keys, it allows no others.
func (v *Value) Table(keys ...string) []*Value {
	if v == nil {
		return nil
	}

	if !v.IsTable() {
		v.Fail("%s must be a table", v.Key)
		return nil
	}

	for _, item := range v.Items {
		if len(keys) > 0 && !slices.Contains(keys, item.Key) {
			item.Fail("unknown key %q; the keys here are %s", item.Key, strings.Join(keys, ", "))
		}
	}
	return v.Items
}

func (v *Value) is(kind unstable.Kind, what string) bool {
	if v != nil && v.kind != kind {
		v.Fail("%s must be %s", v.Key, what)
	}
	return v != nil && v.kind == kind
}

// Text reads a string.
func (v *Value) Text() string {
	if !v.is(unstable.String, "text in quotes") {
		return ""
	}
	return v.text
}

// IsList reports whether v is an array.
func (v *Value) IsList() bool { return v != nil && v.kind == unstable.Array }

// Bool reads a boolean.
func (v *Value) Bool() bool { return v.is(unstable.Bool, "true or false") && v.text == "true" }

// Count reads an integer that is not negative.
func (v *Value) Count() int {
	if !v.is(unstable.Integer, "a whole number") {
		return 0
	}

	n, err := strconv.ParseUint(strings.TrimPrefix(v.text, "+"), 0, 31)
	if err != nil {
		v.Fail("%s must be a whole number that is not negative", v.Key)
	}
	return int(n)
}

// Texts reads an array of strings. It is nil only if v is absent or no array.
func (v *Value) Texts() []string {
	if !v.is(unstable.Array, `a list such as ["a", "b"]`) {
		return nil
	}

	texts := make([]string, len(v.Items))
	for i, item := range v.Items {
		texts[i] = item.Text()
	}
	return texts
}
