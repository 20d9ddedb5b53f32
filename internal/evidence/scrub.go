package evidence

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/shelf-skills/shelf/internal/secret"
)

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// scrub is [secret.Scrub] that also makes the project's paths relative.
func (x *extractor) scrub(s string) string { return secret.Scrub(relative(s, x.dir)) }

// line makes s one scrubbed line. It clips last, so that no half of a secret is left.
func (x *extractor) line(s string, limit int) string {
	return clip(strings.Join(strings.Fields(x.scrub(s)), " "), limit)
}

func relative(s, dir string) string {
	dir = strings.TrimRight(dir, `/\`)
	if len(dir) < 3 || !strings.Contains(s, dir) {
		return s
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, dir)
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case before != "" && isNameByte(before[len(before)-1]), rest != "" && isNameByte(rest[0]):
			out.WriteString(dir) // part of another path
		case len(rest) > 1 && (rest[0] == '/' || rest[0] == '\\') && isNameByte(rest[1]):
			if strings.TrimSpace(out.String()) == "" && strings.Contains(rest, " ") {
				out.WriteString("./") // it may be a program
			}
			rest = rest[1:]
		default:
			out.WriteByte('.')
		}
		s = rest
	}
}

func isNameByte(b byte) bool {
	return b >= 0x80 || b == '-' || b == '_' || b == '.' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
}

func clip(s string, limit int) string {
	n := 0
	for i := range s {
		if n++; n > limit {
			if space := strings.LastIndexByte(s[:i], ' '); space > i*3/4 {
				i = space
			}
			return s[:i] + "…"
		}
	}
	return s
}
