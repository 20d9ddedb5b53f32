package skill

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// How deep broken YAML is taken apart, key by key.
const maxRepairDepth = 3

// readMapping reads lines, the first of which is line number first of the file,
// as YAML. Where that fails it reads each key alone, so one bad value costs nothing else.
func (s *Skill) readMapping(lines []string, first, depth int) Fields {
	fields, ok := s.readYAML(lines, first, depth)
	if !ok {
		before := len(s.Problems)
		for start := 0; start < len(lines); {
			end := valueEnd(lines, start)
			fields = append(fields, s.readOneKey(lines[start:end], first+start, depth)...)
			start = end
		}

		if len(s.Problems) == before {
			s.warn("yaml", first, "the frontmatter is not valid YAML, so some agents will not read it")
		}
	}

	seen := make(map[string]int, len(fields))
	for _, field := range fields {
		if line, twice := seen[field.Key]; twice {
			s.warn("duplicate-key", field.Line, "%s is also set on line %d; the last one counts, and strict YAML readers fail", field.Key, line)
		}
		seen[field.Key] = field.Line
	}
	return fields
}

func (s *Skill) readYAML(lines []string, first, depth int) (Fields, bool) {
	mapping, err := parseYAML(lines)
	if mapping == nil {
		return nil, err == nil
	}
	if mapping.Kind != yaml.MappingNode {
		return nil, false
	}

	fields := fromNode(mapping, first).Items
	for i := range fields {
		field := &fields[i]
		start := field.Line - first

		// YAML counts more characters as line breaks than editors do.
		if start >= len(lines) || mapping.Style == yaml.FlowStyle || !strings.HasPrefix(lines[start], field.Key+":") {
			continue
		}

		end := valueEnd(lines, start)
		field.EndLine = first + end - 1
		if depth == 0 && (field.Key == "description" || field.Key == "when_to_use") {
			s.restoreRawText(field, mapping.Content[2*i+1], lines[start:end])
		}
	}

	return fields, true
}

// restoreRawText sets a field to the text as typed, where YAML took part of a sentence
// for syntax.
func (s *Skill) restoreRawText(field *Field, value *yaml.Node, lines []string) {
	written := rawValue(lines)
	hasCustomTag := value.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(value.Tag, "!!")
	hasAnchor := value.Anchor != "" && value.Style == 0 && field.Text != ""
	switch {
	case strings.HasPrefix(written, "#") && field.Text != "": // a comment, with the value below it
		return
	case value.Kind == yaml.ScalarNode && value.Style == 0 && strings.Contains(" "+written, " #"):
		s.warn("yaml-comment", field.Line, `YAML readers stop at " #" and lose the rest; write %s: %s`, field.Key, strconv.Quote(written))
	case field.Kind != Scalar || hasCustomTag || hasAnchor:
		s.warnUnquoted(field.Key, written, field.Line)
	default:
		return
	}

	field.Kind, field.Text, field.Items, field.Repaired = Scalar, written, nil, true
}

func (s *Skill) readOneKey(lines []string, first, depth int) Fields {
	if fields, ok := s.readYAML(lines, first, depth); ok {
		return fields
	}

	key, inline, isKey := cutKey(lines[0])
	if !isKey {
		s.warn("yaml", first, "this line is not a YAML key and value, so some agents will not read the frontmatter")
		return nil
	}

	field := Field{Key: key, Line: first, EndLine: first + len(lines) - 1}
	if children := dedent(lines[1:]); inline == "" && key != "description" && depth < maxRepairDepth && len(children) > 0 {
		if _, _, nested := cutKey(children[0]); nested {
			field.Kind, field.Items = Map, s.readMapping(children, first+1, depth+1)
			return Fields{field}
		}
	}

	field.Text, field.Repaired = rawValue(lines), true
	s.warnUnquoted(key, field.Text, first)
	return Fields{field}
}

func (s *Skill) warnUnquoted(key, value string, line int) {
	s.warn("yaml-unquoted", line, "strict YAML readers cannot read this value as text; write %s: %s", key, strconv.Quote(value))
}

func fromNode(node *yaml.Node, first int) Field {
	line := first + node.Line - 1
	field := Field{Line: line, EndLine: line}

	// Only scalars are followed through an alias: nested ones can grow without bound.
	if node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode {
		node = node.Alias
	}

	switch {
	case node.Kind == yaml.SequenceNode:
		field.Kind = List
		for _, item := range node.Content {
			field.Items = append(field.Items, fromNode(item, first))
		}
	case node.Kind == yaml.MappingNode:
		field.Kind = Map
		for pair := range slices.Chunk(node.Content, 2) {
			item := fromNode(pair[1], first)
			item.Key, item.Line = pair[0].Value, first+pair[0].Line-1
			field.Items = append(field.Items, item)
		}
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null":
		field.Text = node.Value
	}

	return field
}

// valueEnd returns the index after the last line of the value that starts at
// lines[start]: indented lines, and unindented ones that run straight on.
func valueEnd(lines []string, start int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		line := lines[i]
		if strings.TrimSpace(line) == "" {
			continue
		}

		if line[0] != ' ' && line[0] != '\t' {
			if _, _, isKey := cutKey(line); isKey || i > end || line[0] == '#' {
				break
			}
		}

		end = i + 1
	}

	return end
}

func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	invalid := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
	}
	key = strings.TrimRight(key, " ")
	ok = ok && key != "" && !strings.ContainsFunc(key, invalid) && !strings.HasPrefix(value, "//")
	return key, strings.TrimSpace(value), ok
}

// rawValue folds a key's lines into the text that its author typed.
func rawValue(lines []string) string {
	_, inline, _ := cutKey(lines[0])
	var parts []string
	if inline != "" && (strings.Trim(inline, "|>+-") != "" || len(lines) == 1) {
		parts = append(parts, inline)
	}

	for _, line := range lines[1:] {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "# ") {
			parts = append(parts, line)
		}
	}

	value := strings.Join(parts, " ")
	last := len(value) - 1
	isQuoted := last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'')
	if isQuoted && !closesEarly(value) {
		return value[1:last]
	}
	return value
}

// closesEarly tells `"a" or "b"`, whose first quote ends a phrase, from `"say "b" now"`.
func closesEarly(quoted string) bool {
	phrase, rest, _ := strings.Cut(quoted[1:], quoted[:1])
	return len(rest) > 1 && !strings.HasSuffix(phrase, " ") && strings.ContainsAny(rest[:1], " ,;") && strings.Contains(rest, " "+quoted[:1])
}

func dedent(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}

	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimPrefix(line, indent)
	}
	return out
}
