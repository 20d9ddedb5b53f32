package evidence

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/text"
)

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	homePattern  = lazyPattern(`(^|[^\w.~-])(?:(?:/mnt/[a-z]|/[a-z]|/var|[A-Za-z]:)?/(?:Users|home)/[\pL\pN_.-]+|/root\b|(?i:[a-z]:\\+Users\\+)(?:[\pL\pN_. -]+(\\)|[\pL\pN_.-]+))`)
	emailPattern = lazyPattern(`[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}`)
)

// Scrub removes secrets, home paths, e-mail addresses, terminal escapes and
// hidden characters from s.
func Scrub(s string) string {
	// Hidden characters go first, since one could split a secret in two.
	s = secret.Redact(strings.Map(visible, text.Unstyled(s)))
	if strings.Contains(s, "sers") || strings.Contains(s, "/home/") || strings.Contains(s, "/root") {
		s = homePattern().ReplaceAllString(s, "${1}~${2}")
	}
	if strings.Contains(s, "@") {
		s = emailPattern().ReplaceAllStringFunc(s, func(address string) string {
			if strings.HasPrefix(address, "git@") { // a remote, not a person
				return address
			}
			return "[EMAIL]"
		})
	}
	return s
}

func visible(r rune) rune {
	switch {
	case r == '\n', r == '\t', ' ' <= r && r <= '~':
		return r
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	}
	return r
}

// scrub is [Scrub] that also makes the project's paths relative.
func (x *extractor) scrub(s string) string { return Scrub(relative(s, x.dir)) }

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
