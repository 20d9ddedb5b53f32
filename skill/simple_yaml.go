package skill

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Most frontmatter is only lines of "key: text", some of them under a key such as
// metadata. Reading those here halves the time of BenchmarkReadHead, which every
// listing pays for each skill. FuzzSimpleYAML holds the result to the library's.

// parseYAML returns the top node of a document, or nil if it is empty.
func parseYAML(lines []string) (*yaml.Node, error) {
	if mapping, ok := simpleMapping(lines); ok {
		return mapping, nil
	}

	var document yaml.Node
	err := yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &document)
	if err != nil || len(document.Content) == 0 {
		return nil, err
	}
	return document.Content[0], nil
}

// simpleMapping reads lines that leave YAML no choice. ok is false for all others.
func simpleMapping(lines []string) (top *yaml.Node, ok bool) {
	const indent = "  "

	top = &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	var inner *yaml.Node // the mapping that indented lines belong to

	for i, line := range lines {
		if line == "" && i == len(lines)-1 {
			break
		}

		line, indented := strings.CutPrefix(line, indent)
		key, rest, found := strings.Cut(line, ":")
		if !found || !isSimpleKey(key) || (indented && inner == nil) {
			return nil, false
		}

		parent := inner
		if !indented {
			parent, inner = top, nil
		}

		value := &yaml.Node{Kind: yaml.ScalarNode, Line: i + 1}
		opensMapping := rest == "" && !indented && i+1 < len(lines) && strings.HasPrefix(lines[i+1], indent)
		if opensMapping {
			value.Kind, value.Line, inner = yaml.MappingNode, i+2, value
		} else if value.Value, value.Style, ok = simpleText(rest); !ok {
			return nil, false
		}

		parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key, Line: i + 1}, value)
	}

	return top, len(top.Content) > 0
}

func isSimpleKey(key string) bool {
	const maxLength = 100 // YAML has a limit too, which is higher

	other := func(r rune) bool { return !isWordCharacter(r) && r != '-' && r != '_' && r != '.' }
	return startsWithWord(key) && len(key) <= maxLength && !strings.ContainsFunc(key, other)
}

// simpleText reads what follows a key's colon: text with no syntax in it, bare or in double quotes.
func simpleText(rest string) (value string, style yaml.Style, ok bool) {
	value, ok = strings.CutPrefix(strings.TrimRight(rest, " "), " ")
	if !ok || strings.ContainsFunc(value, isUnusual) {
		return "", 0, false
	}

	if quoted, isQuoted := strings.CutPrefix(value, `"`); isQuoted {
		value, ok = strings.CutSuffix(quoted, `"`)
		return value, yaml.DoubleQuotedStyle, ok && !strings.ContainsAny(value, `"\`)
	}

	hasSyntax := strings.Contains(value, ": ") || strings.Contains(value, " #") || strings.HasSuffix(value, ":")
	isNull := slices.Contains([]string{"null", "Null", "NULL"}, value)
	return value, 0, startsWithWord(value) && !hasSyntax && !isNull
}

func startsWithWord(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return isWordCharacter(first)
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isUnusual covers all that YAML refuses, or takes for a space or the end of a line.
func isUnusual(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r > '~'
	}
	return r == utf8.RuneError || !unicode.IsPrint(r)
}
