package record

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Scrub is [secret.Scrub] that first makes paths in the agent's folder relative.
func Scrub(s, dir string) string { return secret.Scrub(Relative(s, dir)) }

// A scrubber remembers its work, since agents repeat commands and results.
type scrubber struct {
	dir  string
	done map[string]string
}

const mostRemembered = 2000

func newScrubber(dir string) *scrubber { return &scrubber{dir, map[string]string{}} }

func (s *scrubber) whole(text string) string {
	scrubbed, ok := s.done[text]
	if !ok {
		if len(s.done) == mostRemembered {
			clear(s.done)
		}

		scrubbed = Scrub(text, s.dir)
		s.done[text] = scrubbed
	}
	return scrubbed
}

// start keeps about limit bytes. It scrubs a little more than it keeps, so
// that the cut leaves no half of a secret.
func (s *scrubber) start(text string, limit int) string {
	const margin = 128

	text = strings.TrimSpace(text)
	if len(text) <= limit {
		return s.whole(text)
	}
	if len(text) <= limit+2*margin {
		return cut(s.whole(text), limit)
	}

	scrubbed := s.whole(text[:limit+2*margin])
	return cut(scrubbed, max(min(limit, len(scrubbed)-margin), 0))
}

// ends keeps about limit bytes, from the start and from the end.
func (s *scrubber) ends(text string, limit int) string {
	text = s.whole(strings.TrimSpace(text))
	if len(text) <= limit {
		return text
	}

	from := len(text) - limit/2
	for !utf8.RuneStart(text[from]) {
		from--
	}
	return cut(text, limit/2) + "\n…" + text[from:]
}

// cut keeps at most limit bytes of s, and marks where it stops.
func cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return text.Head(s, limit) + "…"
}

// Relative spells the paths in s that lie in dir from there.
func Relative(s, dir string) string {
	dir = strings.TrimRight(dir, `/\`)
	if len(dir) < len("/ab") || !strings.Contains(s, dir) {
		return s
	}

	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, dir)
		out.WriteString(before)
		if !found {
			return out.String()
		}

		continuesAPath := before != "" && (isNameByte(before[len(before)-1]) || strings.HasSuffix(before, ":"))
		isLongerName := rest != "" && isNameByte(rest[0]) && !strings.HasPrefix(rest, ". ")
		leadsInside := len(rest) > 1 && (rest[0] == '/' || rest[0] == '\\') && isNameByte(rest[1])
		switch {
		case continuesAPath || isLongerName:
			out.WriteString(dir)
		case leadsInside && startsACommand(before, rest):
			out.WriteString(".")
		case leadsInside:
			rest = rest[1:]
		default:
			out.WriteString(".")
		}

		s = rest
	}
}

// startsACommand reports whether a path may be a program, which a shell finds only after "./".
func startsACommand(before, rest string) bool {
	before = strings.TrimRight(before, " ")
	isFirstWord := before == "" || strings.ContainsAny(before[len(before)-1:], "&|;")
	return isFirstWord && (before != "" || strings.Contains(rest, " ") || strings.HasSuffix(rest, ".sh"))
}

func isNameByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '-' || b == '_' || b == '.' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}
