package record

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A list's label stands at the start of a line, as in "2.", "**Option C**" or "### 方案 B".
var (
	listLabel = lazy.Regexp(`(?m)^[\s#*|>(（-]*(?:\pL+ ?)??([A-H1-9])(?:[.):：）、*]| [-–—(|]|$)`)
	loneLabel = lazy.Regexp(`\b[A-Hb-h1-9]\b`)
)

// Question returns what the agent said just before the user turn at index i,
// if that turn may not stand alone: it is short and follows a question, or it
// names an item of the agent's list. It goes by form, not by wording.
func (r *Record) Question(i int) string {
	const (
		bare, brief  = 24, 200 // bytes of a turn
		tail, listed = 600, 6000
	)

	if i <= 0 || i >= len(r.Entries) || r.Entries[i].Kind != User || r.Entries[i-1].Kind != Agent {
		return ""
	}

	turn, reply := r.Entries[i].Text, r.Entries[i-1].Text
	if len(turn) > brief {
		return ""
	}

	if namesAnItem(turn, reply) {
		return lastLines(reply, listed)
	}

	end := lastLines(reply, tail)
	asks := strings.ContainsAny(end, "?？")
	switch {
	case asks && len(turn) <= bare: // as in "the second", which needs the options
		return lastLines(reply, listed/3)
	case asks, len(turn) <= bare:
		return end
	}
	return ""
}

func namesAnItem(turn, reply string) bool {
	named := loneLabel().FindAllString(turn, -1)
	if len(named) == 0 {
		return false
	}

	return slices.ContainsFunc(listLabel().FindAllStringSubmatch(reply, -1), func(label []string) bool {
		return slices.ContainsFunc(named, func(name string) bool { return strings.EqualFold(name, label[1]) })
	})
}

// lastLines keeps at most limit bytes of the end of s.
func lastLines(s string, limit int) string {
	if len(s) <= limit {
		return s
	}

	from := len(s) - limit
	if lineEnd := strings.IndexByte(s[from:], '\n'); lineEnd >= 0 && lineEnd < limit/2 {
		return "…" + s[from+lineEnd:]
	}

	return "…" + text.Tail(s, limit)
}
