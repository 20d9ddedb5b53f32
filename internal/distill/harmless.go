package distill

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/text"
)

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// filledOnLoad is what Claude Code replaces as it loads a skill.
	filledOnLoad = lazyPattern(`\\*\$(\d|\{CLAUDE_)`)
	backtickRun  = lazyPattern("`+")
	// literalPattern is a file that would be attached on load, or a tag that a viewer would hide.
	literalPattern = lazyPattern(`(^|\s)(@[\w~./"](?:\\ |[^\s,;])*)|(</?[A-Za-z][^<>]{0,60}>)`)
	blockOpening   = lazyPattern(`^(?:[#>+*=_~|\[-]|\d+[.)](?:\s|$))`)
)

// oneLine scrubs s, and folds it onto a line.
func oneLine(s string) string { return text.Line(secret.Scrub(s)) }

// prose makes s one paragraph of Markdown that has code spans and no other structure.
func prose(s string) string {
	parts := strings.Split(backtickRun().ReplaceAllString(oneLine(s), "`"), "`")
	var b strings.Builder
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 {
			b.WriteString("`" + strings.TrimSpace(part) + "`")
			continue
		}
		part = literalPattern().ReplaceAllString(part, "$1`$2$3`")
		b.WriteString(strings.NewReplacer("](", "] (", "<!", "< !", "<?", "< ?").Replace(part))
	}
	line := strings.ReplaceAll(b.String(), "``", "` `")
	line = filledOnLoad().ReplaceAllString(strings.TrimSpace(line), `\$$$1`)
	if opening := strings.TrimSpace(blockOpening().FindString(line)); opening != "" {
		line = line[:len(opening)-1] + `\` + line[len(opening)-1:]
	}
	return line
}

// code writes a command after the text of a list item: in a span where one can
// hold it, else in a fence that it cannot close.
func code(command string) string {
	command = strings.TrimSpace(text.Printable(text.LF(secret.Scrub(command))))
	if !strings.ContainsAny(command, "`\n") && !strings.HasSuffix(command, "!") {
		return "`" + command + "`"
	}
	fence := "```"
	for _, run := range backtickRun().FindAllString(command, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return "\n" + fence + "sh\n" + command + "\n" + fence + "\n"
}

func changesOnLoad(command string) bool { return filledOnLoad().MatchString(oneLine(command)) }

// disarm breaks what an agent would run or fill in on load, which it does even inside code.
func disarm(markdown string) string {
	markdown = strings.ReplaceAll(markdown, "!`", "! `")
	markdown = strings.ReplaceAll(markdown, "```!", "``` !")
	return strings.ReplaceAll(markdown, "$ARGUMENTS", "${ARGUMENTS}")
}

// clip shortens s to about limit columns, at the end of a word.
func clip(s string, limit int) string {
	width, space := 0, 0
	for at, r := range s {
		if width++; unicode.Is(unicode.Han, r) {
			width, space = width+1, at
		} else if r == ' ' {
			space = at
		}
		if width > limit {
			if space < at/2 {
				space = at
			}
			return strings.TrimRight(s[:space], " ,;:，、") + "…"
		}
	}
	return s
}

// capital starts s with a capital, unless its first word is a name in code.
func capital(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || strings.ContainsFunc(strings.TrimRight(word, ",.:"), func(r rune) bool { return !unicode.IsLower(r) && r != '\'' }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func unstopped(s string) string { return strings.TrimRight(s, " .:;,!?。：；，！？") }

// sentence ends s with a stop, unless it has one.
func (w wording) sentence(s string) string {
	s = strings.TrimRight(s, " :;,：；，")
	if last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, `"”`)); s == "" || strings.ContainsRune(".!?…。！？\n", last) {
		return s
	}
	return s + w.stop
}
