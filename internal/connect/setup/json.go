package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// A jsonEntry is a member of the object at path or, with no key, an element of
// the array there. Edits splice the text, so all other bytes stay.
type jsonEntry struct {
	path  []string
	key   string
	value string // compact JSON
}

// An item is a member or an element. It starts at its name, if it has one.
type item struct {
	key   string
	start int
	value *hujson.Value
}

func itemsOf(container *hujson.Value) (items []item) {
	switch v := container.Value.(type) {
	case *hujson.Object:
		for i, member := range v.Members {
			name, _ := member.Name.Value.(hujson.Literal)
			items = append(items, item{name.String(), member.Name.StartOffset, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i, element := range v.Elements {
			items = append(items, item{"", element.StartOffset, &v.Elements[i]})
		}
	}
	return items
}

// descend returns the containers along the path, from the root, as far as they exist.
func (e jsonEntry) descend(source string) ([]*hujson.Value, error) {
	root, err := hujson.Parse([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("%s", strings.TrimPrefix(err.Error(), "hujson: "))
	}

	chain := []*hujson.Value{&root}
	for depth := 0; ; depth++ {
		at, want, kind := chain[depth], byte('{'), "an object"
		if depth == len(e.path) && e.key == "" {
			want, kind = '[', "an array"
		}
		if source[at.StartOffset] != want {
			return nil, fmt.Errorf("line %d: expected %s", strings.Count(source[:at.StartOffset], "\n")+1, kind)
		}
		if depth == len(e.path) {
			return chain, nil
		}

		for _, it := range itemsOf(at) {
			if it.key == e.path[depth] { // the last of a repeated key counts
				chain = append(chain[:depth+1], it.value)
			}
		}

		if len(chain) == depth+1 {
			return chain, nil
		}
	}
}

// matches compares meaning, since a formatter may have reordered the keys.
func (e jsonEntry) matches(it item) bool {
	canonical := func(data []byte) string {
		var value any
		_ = json.Unmarshal(data, &value) // parsed already
		data, _ = json.Marshal(value)
		return string(data)
	}

	value := it.value.Clone()
	value.Minimize()
	return it.key == e.key && canonical(value.Pack()) == canonical([]byte(e.value))
}

func (e jsonEntry) add(source string) (string, error) {
	newline := newlineOf(source)
	if strings.Trim(source, space) == "" {
		source = "{}" + newline
	}

	chain, err := e.descend(source)
	if err != nil {
		return "", err
	}

	depth := len(chain) - 1
	container, key, value := chain[depth], e.key, e.value
	items := itemsOf(container)
	if depth == len(e.path) && slices.ContainsFunc(items, e.isSatisfiedBy) {
		return source, nil
	}

	for _, parent := range slices.Backward(e.path[depth:]) {
		if key == "" {
			value = "[" + value + "]"
		} else {
			value = fmt.Sprintf("{%q:%s}", key, value)
		}
		key = parent
	}

	unit, outer := "  ", indentAt(source, container.StartOffset)
	if top := itemsOf(chain[0]); len(top) > 0 && indentAt(source, top[0].start) != "" {
		unit = indentAt(source, top[0].start)
	}

	closing := container.EndOffset - 1
	at := len(strings.TrimRight(source[:closing], space))
	head, tail, indent := source[:at], source[at:], outer+unit
	if len(items) == 0 {
		tail = newline + outer + source[closing:]
	} else {
		last := items[len(items)-1]
		if strings.Contains(source[container.StartOffset:last.start], "\n") {
			indent = indentAt(source, last.start)
		}

		if end := last.value.EndOffset; commaAfter(source, last) < 0 {
			head = source[:end] + "," + source[end:at]
		} else {
			tail = "," + tail
		}
	}

	var pretty bytes.Buffer
	if err := json.Indent(&pretty, []byte(value), indent, unit); err != nil {
		return "", err
	}

	value = pretty.String()
	if key != "" {
		value = fmt.Sprintf("%q: %s", key, value)
	}
	return head + strings.ReplaceAll("\n"+indent+value, "\n", newline) + tail, nil
}

// isSatisfiedBy reports whether it is the entry, or the user's own version of it.
func (e jsonEntry) isSatisfiedBy(it item) bool {
	if e.key != "" {
		return it.key == e.key
	}
	return bytes.Contains(it.value.Pack(), []byte(agent.HookCommand+`"`))
}

// remove takes the entry out, with the containers that held nothing else.
func (e jsonEntry) remove(source string) (string, error) {
	if strings.Trim(source, space) == "" {
		return source, nil
	}

	chain, err := e.descend(source)
	if err != nil || len(chain) <= len(e.path) {
		return source, err
	}

	depth := len(e.path)
	items := itemsOf(chain[depth])
	i := slices.IndexFunc(items, e.matches)
	for i >= 0 {
		container := chain[depth]
		rest := cut(source, items, i)
		inside := rest[container.StartOffset+1 : container.EndOffset-1-(len(source)-len(rest))]
		containerHasMore := strings.Trim(inside, space) != ""
		fileHasMore := depth == 0 && strings.Trim(rest, space+"{}") != ""
		if containerHasMore || fileHasMore {
			return rest, nil
		}

		depth--
		if depth < 0 {
			return "", nil
		}

		items = itemsOf(chain[depth])
		i = slices.IndexFunc(items, func(it item) bool { return it.value == container })
	}

	return source, nil
}

// cut removes one item and one comma.
func cut(source string, items []item, i int) string {
	start, end := len(strings.TrimRight(source[:items[i].start], space)), items[i].value.EndOffset
	if next := strings.TrimLeft(source[end:], " \t,"); !strings.HasPrefix(next, "\n") && !strings.HasPrefix(next, "\r") &&
		strings.Contains(source[strings.LastIndex(source[:start], "\n")+1:start], "//") {
		start = items[i].start // this line break may end a comment
	}
	if comma := commaAfter(source, items[i]); comma >= 0 {
		return source[:start] + source[end:comma] + source[comma+1:]
	}

	if i > 0 {
		comma := commaAfter(source, items[i-1])
		return source[:comma] + source[comma+1:start] + source[end:]
	}
	return source[:start] + source[end:]
}

func commaAfter(source string, it item) int {
	if at := it.value.EndOffset + len(it.value.AfterExtra); source[at] == ',' {
		return at
	}
	return -1
}

func indentAt(source string, offset int) string {
	line := source[strings.LastIndex(source[:offset], "\n")+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
