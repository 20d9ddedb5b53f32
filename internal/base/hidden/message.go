package hidden

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Describe says what a skill hides, one finding a line. dir is put before each file.
func Describe(skill, dir string, findings []Finding) string {
	const limit = 20

	lines := []string{skill + " holds text that an agent reads and a reviewer cannot see:"}
	for _, finding := range findings[:min(len(findings), limit)] {
		place := filepath.Join(dir, finding.File)
		if finding.Line > 0 {
			place += fmt.Sprintf(":%d", finding.Line)
		}
		lines = append(lines, place+": "+finding.Message)
	}

	if len(findings) > limit {
		lines = append(lines, fmt.Sprintf("and %d more", len(findings)-limit))
	}
	return strings.Join(lines, "\n")
}

// Refuse is the error for what [Describe] said.
func Refuse(description string) error {
	return fault.New(fault.HiddenText, "%s", description).
		WithHint("have those characters removed; if you have read them and trust them, pass --allow-hidden-text")
}

// describe gives the words that the hidden characters spell, or else shows them in their place.
func (l *line) describe() string {
	const maxSpelled, before, after = 500, 30, 60

	count := text.Count(len(l.hidden), "hidden character")
	if spelled := l.spelled(); len(spelled) > maxSpelled {
		return fmt.Sprintf("%s, spelling %q and more", count, spelled[:maxSpelled])
	} else if spelled != "" {
		return fmt.Sprintf("%s, spelling %q", count, spelled)
	}

	first := l.hidden[0]
	if at := slices.IndexFunc(l.hidden, func(i int) bool { return concealsAlone(l.runes[i]) }); at >= 0 {
		first = l.hidden[at]
	}
	return fmt.Sprintf("%s, in %q", count, l.marked(max(first-before, 0), min(first+after, len(l.runes))))
}

// spelled reads tags as the ASCII that they mirror, and variation selectors as
// the bytes that they number.
func (l *line) spelled() string {
	const lowSelectors = 16 // they come before selectorBase in that numbering

	var spelled []byte
	for _, i := range l.hidden {
		switch r := l.runes[i]; {
		case r >= tagBase+' ' && r < cancelTag:
			spelled = append(spelled, byte(r-tagBase))
		case r >= selectorBase && r < selectorBase+256-lowSelectors:
			spelled = append(spelled, byte(r-selectorBase+lowSelectors))
		}
	}
	return string(spelled)
}

// marked is runes[start:end], with each hidden one written like <U+202E>.
func (l *line) marked(start, end int) string {
	var out strings.Builder
	for i := start; i < end; i++ {
		if _, isHidden := slices.BinarySearch(l.hidden, i); isHidden {
			fmt.Fprintf(&out, "<%U>", l.runes[i])
		} else {
			out.WriteRune(l.runes[i])
		}
	}
	return out.String()
}
