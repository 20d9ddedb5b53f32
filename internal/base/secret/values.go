package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A value is what stands in a place that may hold a credential.
type value struct {
	span
	text   string
	quoted bool
}

const longestValue = 4096

var quotes = [][2]string{{`\"`, `\"`}, {`"`, `"`}, {`'`, `'`}, {"`", "`"}, {"**", "**"}, {"“", "”"}, {"‘", "’"}, {"「", "」"}}

// valueAt reads a quoted string or a bare word.
func valueAt(content string, at int) value {
	if strings.HasPrefix(content[at:], "N'") || strings.HasPrefix(content[at:], `b"`) || strings.HasPrefix(content[at:], "b'") {
		at++ // a string's prefix in SQL or Python
	}

	rest := content[at:min(at+longestValue, len(content))]
	for _, pair := range quotes {
		inside, opened := strings.CutPrefix(rest, pair[0])
		if !opened {
			continue
		}

		text, _, closed := strings.Cut(inside, pair[1])
		if !closed || strings.Contains(text, "\n") {
			return value{span: span{at, at}}
		}

		start := at + len(pair[0])
		return value{span{start, start + len(text)}, text, true}
	}

	text := bareWord(rest)
	return value{span{at, at + len(text)}, text, false}
}

var endOfBareWord = newPattern(`&&|</|\\[nr"]|[;&,][\w.-]+(?: \w+)?=`)

// bareWord cuts an unquoted value from what follows it. Punctuation inside it
// is kept, since passwords have some.
func bareWord(s string) string {
	const firstCJK = 0x2E80

	end := strings.IndexFunc(s, func(r rune) bool {
		return r <= ' ' || r == '\u00a0' || r >= firstCJK || strings.ContainsRune("\"'`”’—", r)
	})
	if end >= 0 {
		s = s[:end]
	}

	if strings.ContainsAny(s, `&<\;,`) {
		if next := endOfBareWord.compiled().FindStringIndex(s); next != nil {
			s = s[:next[0]]
		}
	}

	if strings.HasSuffix(s, "...") { // cut short, so no whole credential
		return s
	}
	return strings.TrimRight(s, `.,;:|\)]}`)
}

// isLiteral reports whether s could be a credential itself, and not a
// variable, a path or a blank to fill in.
func isLiteral(s string) bool {
	return s != "" && !isReference(s) && !isStandIn(s) && !isPath(s)
}

var reference = newPattern(`^(?:` +
	`\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_.:]+|\d+)(?:$|[^\w])|%\w+%|%[sv]$|` + // $NAME, %NAME%, %s
	`[<\[{(]|` + // <name>, [name], {name}
	`[A-Z]+(?:_[A-Z0-9]+)*_[A-Z]+$|` + // the name of a variable
	`(?:env|file|fd|vault|secret|arn|ssm):` +
	`)|\$[{(]|\{\{|#\{`)

func isReference(s string) bool { return reference.compiled().MatchString(s) }

// blanks are words that stand where a value would, in schemas and samples.
var blanks = strings.Fields(`password passwd pass pwd pw passphrase secret token key apikey value mypassword
	true false yes no on off null none nil undefined empty required optional hidden masked
	string str text bytes int number bool boolean any varchar secretstr securestring`)

func isStandIn(s string) bool {
	// A short run such as 123456 is a bad password, but people use it.
	const shortestMadeUpRun = 16

	lower := strings.ToLower(s)
	masked := strings.Trim(lower, "x*•.…-_=#?") == ""
	counts := len(s) >= shortestMadeUpRun && isCounting(s)
	return masked || counts || slices.Contains(blanks, lower) || hasPlaceholderWord(lower) || strings.HasPrefix(lower, "your")
}

func isPath(s string) bool {
	if strings.Contains(s, "://") {
		return true
	}

	rooted := slices.ContainsFunc([]string{"/", "./", "../", "~/"}, func(root string) bool { return strings.HasPrefix(s, root) })
	return rooted && !looksRandom(s) // base64 may start with a slash
}

var expression = newPattern(`^[&*!@:]?[A-Za-z_][\w.-]*(?:[(\[]|<[A-Za-z]|::|->|\?\.)|` + // call(, list[, Type<
	`^[&*!@:]?[A-Za-z_]+(?:\.[A-Za-z_]\w*)+!?$|` + // settings.password
	`^[&*!@:][A-Za-z_]+\*?$|\]\.|\]\(`)

// isCode reports whether an unquoted value is an expression in a program.
func isCode(s string) bool {
	if looksRandom(s) {
		return false
	}

	namesASecret := !hasDigit(s) && isIdentifier(s) && nameKind(s) != ""
	return namesASecret || expression.compiled().MatchString(s)
}

// looksChosen reports whether s is unlike a word of prose or code: it has a
// digit or a symbol, as most rules for passwords demand.
func looksChosen(s string) bool {
	const shortest = 4

	if utf8.RuneCountInString(s) < shortest || strings.Contains(s, " ") {
		return false
	}
	return hasDigit(s) || strings.ContainsAny(strings.TrimRight(s, "!?*"), "!@#$%^&*+") || looksRandom(s)
}

// looksIssued reports whether s could be a token.
func looksIssued(s string) bool {
	const shortest = 7

	mixed := (hasDigit(s) && strings.ContainsFunc(s, isLetter)) || looksRandom(s)
	return len(s) >= shortest && mixed && !strings.Contains(s, " ")
}

// looksRandom reports whether s keeps switching between capitals, small
// letters and digits, which words with a number on the end do not.
func looksRandom(s string) bool {
	const shortest = 12

	switches, capitals, smalls := 0, 0, 0
	for i := 1; i < len(s); i++ {
		before, now := classOf(s[i-1]), classOf(s[i])
		startsAWord := before == 'A' && now == 'a'
		if before != now && !startsAWord && before != 0 && now != 0 {
			switches++
		}

		switch now {
		case 'A':
			capitals++
		case 'a':
			smalls++
		}
	}

	bothCases := 4*min(capitals, smalls) >= max(capitals, smalls)
	return len(s) >= shortest && bothCases && 3*switches >= len(s) && !isCounting(s)
}

func classOf(c byte) byte {
	switch {
	case 'A' <= c && c <= 'Z':
		return 'A'
	case 'a' <= c && c <= 'z':
		return 'a'
	case '0' <= c && c <= '9':
		return '0'
	}
	return 0
}

// placeholder reports whether a person made up a key of an issuer's shape.
func placeholder(key string) bool {
	return isCounting(key) || hasPlaceholderWord(strings.ToLower(key))
}

// hasPlaceholderWord uses words long enough that a random key hardly ever holds one.
func hasPlaceholderWord(lower string) bool {
	return containsAny(lower, []string{
		"example", "sample", "placeholder", "redacted", "changeme", "dummy", "your_", "your-", "yourkey", "yourtoken",
		"xxxxx", "...", "…", "***",
	})
}

// isCounting reports whether s mostly counts or repeats, as abcdef, 000000 and
// A1B2C3 do. In a random key about one character in ten follows on so.
func isCounting(s string) bool {
	const beyondChance = 14

	lower := lowerASCII(s)
	for stride := 1; stride <= 2; stride++ {
		following := 0
		for i := stride; i < len(lower); i++ {
			if lower[i]-lower[i-stride] <= 1 {
				following++
			}
		}

		mostly := 5*following > 3*len(s)
		largely := 5*following >= 2*len(s) && following >= beyondChance
		if mostly || largely {
			return true
		}
	}

	return false
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func isLetter(r rune) bool { return r < utf8.RuneSelf && classOf(byte(r)) > '0' }

func isIn(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isWordByte(c byte) bool { return classOf(c) != 0 || c == '_' }

func isIdentifier(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf || !isWordByte(byte(r)) })
}
