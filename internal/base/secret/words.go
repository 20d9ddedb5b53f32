package secret

import "strings"

// A word is one argument of a command, without the quotes around it.
type word struct {
	span
	text string
}

// commandWords splits the command that starts at a position, as far as a pipe,
// a separator or the end of the line. A shell's parser would refuse most of
// these, since they stand in the middle of prose, Markdown or JSON.
func commandWords(content string, at int) []word {
	const mostWords, longestCommand = 60, 4096

	content = content[:min(at+longestCommand, len(content))]
	var words []word
	for len(words) < mostWords {
		at = skipBlanks(content, at)
		end := wordEnd(content, at)
		if end == at {
			break
		}

		words = append(words, word{span{at, end}, content[at:end]}.unquoted())
		at = end
	}
	return words
}

func skipBlanks(content string, at int) int {
	for {
		at = skip(content, at, " \t")
		switch {
		case strings.HasPrefix(content[at:], "\\\n"):
			at += 2
		case strings.HasPrefix(content[at:], "\\\r\n"):
			at += 3
		default:
			return at
		}
	}
}

func wordEnd(content string, at int) int {
	for ; at < len(content); at++ {
		c := content[at]
		escaped := c == '\\' && at+1 < len(content)
		switch {
		case c <= ' ' || isIn(c, "|;`"), strings.HasPrefix(content[at:], "&&"):
			return at
		case strings.HasPrefix(content[at:], "，"), strings.HasPrefix(content[at:], "。"):
			return at
		case c == '"' || c == '\'':
			length := strings.IndexAny(content[at+1:], string(c)+"\n")
			closes := length >= 0 && content[at+1+length] == c
			endsAString := at+1 < len(content) && isIn(content[at+1], ",}])")
			if !closes || endsAString { // the command was itself in quotes
				return at
			}

			at += length + 1
		case escaped && content[at+1] == 'n': // a line break in JSON
			return at
		case escaped && isIn(content[at+1], ` \`):
			at++
		}
	}
	return at
}

// from returns the word's end, from an offset in it.
func (w word) from(offset int) word {
	return word{span{w.start + offset, w.end}, w.text[offset:]}.unquoted()
}

// upTo returns the word's first bytes.
func (w word) upTo(length int) word {
	return word{span{w.start, w.start + length}, w.text[:length]}.unquoted()
}

// after returns what follows the first separator, or an empty word.
func (w word) after(separator string) word {
	at := strings.Index(w.text, separator)
	if at < 0 {
		return word{}
	}
	return w.from(at + len(separator))
}

func (w word) unquoted() word {
	for _, quote := range []string{`\"`, `"`, `'`} {
		n := len(quote)
		if len(w.text) >= 2*n && strings.HasPrefix(w.text, quote) && strings.HasSuffix(w.text, quote) {
			return word{span{w.start + n, w.end - n}, w.text[n : len(w.text)-n]}
		}
	}
	return w
}

// programAt returns the program whose name holds a keyword, and its arguments.
// The name is "" if no arguments follow.
func programAt(content string, keyword span) (string, []word) {
	name := nameAround(content, keyword)
	if name.start != keyword.start || !strings.HasPrefix(content[name.end:], " ") {
		return "", nil
	}

	program := strings.TrimSuffix(strings.ToLower(content[name.start:name.end]), ".exe")
	return program, commandWords(content, name.end)
}
