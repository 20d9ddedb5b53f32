package dream

import (
	"bufio"
	"encoding/json"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/text"
)

const (
	maxQuotes  = 10
	maxLine    = 64 << 20
	linesBelow = 40 // how far a message in plain text may run past its first line
)

// quotesOf checks a finding's witnesses against their files, and reports
// whether two conversations bear it out. Past the leading witnesses, each
// conversation is quoted once.
func quotesOf(f finding) ([]Quote, bool) {
	var quotes []Quote
	quoted := map[int]bool{}
	for i, w := range f.witnesses {
		if len(quotes) == maxQuotes {
			break
		}
		if quoted[w.thread] && i >= f.leading {
			continue
		}
		if quote, ok := w.confirm(); ok && !slices.Contains(quotes, quote) {
			quoted[w.thread], quotes = true, append(quotes, quote)
		}
	}
	return quotes, len(quoted) >= 2
}

// confirm finds a witness's words in its file. Evidence is scrubbed and tidied,
// so the quote is the longest part of it that stands there letter for letter.
func (w witness) confirm() (Quote, bool) {
	file, _, err := fsx.Open(w.file)
	if err != nil {
		return Quote{}, false
	}
	defer file.Close()
	lines := bufio.NewScanner(text.NewReader(file))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	best := Quote{File: w.file}
	for n := 1; n <= w.line+linesBelow && len(best.Quote) < len(w.text) && lines.Scan(); n++ {
		if n < w.line {
			continue
		}
		line := lines.Text()
		if part := longestPart(w.text, line+unescaped(line)); len(part) > len(best.Quote) {
			best.Line, best.Quote = n, part
		}
		if strings.HasPrefix(line, `{"`) { // a whole record
			break
		}
	}
	return best, best.Quote != "" && len(best.Quote) >= min(len(w.text)/2, 24)
}

// unescaped returns the JSON strings of a line that have escapes in them, decoded.
func unescaped(line string) string {
	var all strings.Builder
	start, escapes := -1, false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i, escapes = i+1, true
		case line[i] != '"':
		case start < 0:
			start, escapes = i, false
		default:
			var s string
			if escapes && json.Unmarshal([]byte(line[start:i+1]), &s) == nil {
				all.WriteString("\n" + s)
			}
			start = -1
		}
	}
	return all.String()
}

// longestPart returns the longest run of the words of s that is in line.
func longestPart(s, line string) string {
	words := strings.Fields(strings.TrimSuffix(s, "…"))
	best := ""
	for from, to := 0, 1; to <= len(words); {
		part := strings.Join(words[from:to], " ")
		if !strings.Contains(line, part) {
			from++
			to = max(to, from+1)
			continue
		}
		if to++; len(part) > len(best) {
			best = part
		}
	}
	return best
}
