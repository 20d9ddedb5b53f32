package evidence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// folded is text in lower case, with one space between words and no punctuation.
type folded string

func fold(s string) folded {
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '\'', r == '’':
			return '\''
		case unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, s)
	words := strings.Fields(s)
	for i, word := range words {
		words[i] = strings.Trim(word, "'")
	}
	return folded(strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " "))
}

func (c cues) includes(word string) bool {
	for cue := range strings.SplitSeq(string(c), "|") {
		if cue == word {
			return true
		}
	}
	return false
}

// has reports whether a cue occurs in f: as whole words, unless it is Chinese.
func (f folded) has(c cues) bool {
	for cue := range strings.SplitSeq(string(c), "|") {
		for from := 0; ; {
			i := strings.Index(string(f[from:]), cue)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(cue)
			if cue[0] >= utf8.RuneSelf || f.breaksAt(start-1) && f.breaksAt(from) {
				return true
			}
		}
	}
	return false
}

// opens reports whether f starts with a cue.
func (f folded) opens(c cues) bool {
	for cue := range strings.SplitSeq(string(c), "|") {
		if strings.HasPrefix(string(f), cue) && (cue[0] >= utf8.RuneSelf || f.breaksAt(len(cue))) {
			return true
		}
	}
	return false
}

func (f folded) breaksAt(i int) bool {
	return i < 0 || i >= len(f) || f[i] == ' ' || f[i] >= utf8.RuneSelf
}

// dropOpening removes the leading clauses of s that are only a cue, as in "OK, ".
func dropOpening(s string, c cues) string {
	for {
		i := strings.IndexAny(s, ",:!-—–，：！")
		if i < 0 || !c.includes(string(fold(s[:i]))) || s[i] == '-' && !strings.HasSuffix(s[:i], " ") {
			return s
		}
		s = strings.TrimLeft(s[i:], ",:!-—–，：！ ")
	}
}

func isHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// terms returns the sorted words that carry the meaning of s. Chinese gives pairs of characters.
func terms(s string) []string {
	var found []string
	for word := range strings.FieldsSeq(string(fold(s))) {
		for latin := range strings.FieldsFuncSeq(word, isHan) {
			if !stopWords.includes(latin) {
				found = append(found, stem(latin))
			}
		}
		var previous rune
		for _, r := range word {
			if isHan(r) && isHan(previous) {
				found = append(found, string([]rune{previous, r}))
			}
			previous = r
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func stem(word string) string {
	if cues("don't|dont|never|no|avoid|shouldn't").includes(word) {
		return "not"
	}
	for _, suffix := range []string{"ing", "ed", "s"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) > 2 {
			return root
		}
	}
	return word
}

// statementKey is the same whatever the politeness or punctuation. It keeps the
// order of words, since "a, not b" is the opposite of "b, not a".
func statementKey(s string) string {
	var key []string
	for word := range strings.FieldsSeq(string(fold(s))) {
		if !stopWords.includes(word) {
			key = append(key, stem(word))
		}
	}
	return strings.Join(key, " ")
}

// sentences returns the prose of a message, without code blocks, quotations,
// tables, headings and lines that a program printed.
func sentences(message string) []string {
	var found []string
	fenced := false
	for raw := range strings.Lines(joinWrapped(message)) {
		line := strings.TrimSpace(raw)
		if marks := strings.Count(line, "```") + strings.Count(line, `"""`); marks > 0 {
			fenced = fenced != (marks%2 == 1)
			continue
		}
		if fenced || line == "" || strings.HasPrefix(raw, "    ") || raw[0] == '\t' || looksPrinted(line) {
			continue
		}
		found = append(found, splitLine(strings.ReplaceAll(dropMarker(line), "**", ""))...)
	}
	return found
}

// joinWrapped mends sentences that a terminal or an editor broke across lines.
func joinWrapped(message string) string {
	var out strings.Builder
	previous := ""
	for raw := range strings.Lines(message) {
		raw = strings.TrimRight(raw, " \r\n")
		line := strings.TrimSpace(raw)
		if len(previous) > 60 && line != "" && 'a' <= line[0] && line[0] <= 'z' && !strings.ContainsAny(previous[len(previous)-1:], ".!?:") && !looksPrinted(line) && !strings.Contains(previous, "```") {
			out.WriteString(" " + line)
		} else {
			out.WriteString("\n" + raw)
		}
		previous = line
	}
	return out.String()
}

// dropMarker removes a list's bullet or number, or the mark of an attachment.
func dropMarker(line string) string {
	marker, rest, _ := strings.Cut(line, " ")
	if cues("-|*|•|.|)|、").includes(strings.TrimLeft(marker, "0123456789")) {
		return rest
	}
	if _, rest, ok := strings.Cut(line, "] "); ok && strings.HasPrefix(line, "[Image") {
		return rest
	}
	return line
}

var printedPattern = lazyPattern(`^(?:[>#|$<{}+@]|//|---|===|\[[^I]|\d\d[\d:/-]{4}|\S+:\d+[:)]|at \S+[.(]|(?i:\w*(?:error|warning|exception)|fatal|hint|panic)[:\[]|\w+ (?:ERR|WARN)|[A-Z]{4,5} +[^a-zA-Z ])`)

func looksPrinted(line string) bool {
	return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ");") || printedPattern().MatchString(line[:min(len(line), 120)])
}

func splitLine(line string) []string {
	var found []string
	start, inCode := 0, false
	for i, r := range line {
		end := i + utf8.RuneLen(r)
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case strings.ContainsRune("。！？", r),
			strings.ContainsRune(".!?", r) && strings.HasPrefix(line[end:], " ") && !endsInAbbreviation(line[:i]):
			found, start = append(found, strings.TrimSpace(line[start:end])), end
		}
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		found = append(found, rest)
	}
	return found
}

func endsInAbbreviation(s string) bool {
	word := s[strings.LastIndexByte(s, ' ')+1:]
	return word == "" || strings.HasSuffix(word, ".") || cues("e.g|i.e|etc|vs").includes(strings.TrimPrefix(word, "("))
}

func isQuestion(sentence string) bool {
	return strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "？") || strings.HasSuffix(sentence, "吗") || fold(sentence).opens(questions)
}
