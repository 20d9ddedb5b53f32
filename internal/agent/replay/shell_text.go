package replay

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A shellText is the value of a shell word or a stream. If it is known but not
// exact, it holds expansions as they were typed.
type shellText struct {
	text         string
	known, exact bool
}

func wordsOf(statement *syntax.Stmt) []shellText {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}

	words := make([]shellText, len(call.Args))
	for i, argument := range call.Args {
		words[i] = wordText(argument)
	}
	return words
}

func splitArguments(words []shellText) (flags, operands []string) {
	for _, word := range words {
		if strings.HasPrefix(word.text, "-") {
			flags = append(flags, word.text)
		} else if word.text != "" {
			operands = append(operands, word.text)
		}
	}
	return flags, operands
}

func wordText(word *syntax.Word) shellText {
	return partsText(word.Parts, " \t\"'$`\\()&;<>|*?#![]{}")
}

// partsText joins the parts of a word, in which a backslash quotes the escapable bytes.
func partsText(parts []syntax.WordPart, escapable string) shellText {
	var out strings.Builder
	exact := true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(unescaped(part.Value, escapable))
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
			exact = exact && !part.Dollar
		case *syntax.DblQuoted:
			inner := partsText(part.Parts, "\"$`\\")
			out.WriteString(inner.text)
			exact = exact && inner.exact
		default:
			_ = syntax.NewPrinter().Print(&out, part) // a builder takes any write
			exact = false
		}
	}

	return shellText{text: strings.ReplaceAll(out.String(), carriageReturn, "\r"), known: true, exact: exact}
}

func unescaped(s, escapable string) string {
	if escapable == "" || !strings.Contains(s, `\`) {
		return s
	}

	var out strings.Builder
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && strings.IndexByte(escapable, s[i+1]) >= 0 {
			i++
		}
		out.WriteByte(s[i])
	}
	return out.String()
}

// inputOf is a statement's here-document, or else what was piped to it.
func inputOf(statement *syntax.Stmt, piped shellText) shellText {
	for _, redirect := range statement.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			return hereDocument(redirect)
		case syntax.WordHdoc:
			input := wordText(redirect.Word)
			input.text += "\n"
			return input
		default:
		}
	}
	return piped
}

func hereDocument(redirect *syntax.Redirect) shellText {
	if redirect.Hdoc == nil {
		return shellText{known: true, exact: true}
	}

	escapable := "$`\\"
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		escapable = "" // a quoted delimiter keeps the body as it is
	}

	body := partsText(redirect.Hdoc.Parts, escapable)

	if redirect.Op == syntax.DashHdoc {
		var out strings.Builder
		for line := range strings.Lines(body.text) {
			out.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.text = out.String()
	}
	return body
}

func echoed(words []shellText) shellText {
	ending := "\n"
	if len(words) > 0 && words[0].text == "-n" {
		words, ending = words[1:], ""
	}

	if len(words) == 2 && words[0].text == "-e" && !strings.Contains(words[1].text, "%") {
		words[1].text += ending
		return formatted(words[1], nil)
	}

	texts, exact := make([]string, len(words)), true
	for i, word := range words {
		texts[i] = word.text
		exact = exact && word.exact && !strings.Contains(word.text, `\`) // shells differ on those
	}
	return shellText{text: strings.Join(texts, " ") + ending, known: true, exact: exact}
}

// formatted follows printf for plain text, and for a format with a single %s.
func formatted(format shellText, arguments []shellText) shellText {
	unquote := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", "%%", "%")
	before, after, hasVerb := strings.Cut(format.text, "%s")
	plain := strings.NewReplacer(`\\`, "", `\n`, "", `\t`, "", `\r`, "", "%%", "").Replace(before + after)
	if strings.ContainsAny(plain, `\%`) || len(arguments)*len(format.text) > MaxFile {
		return shellText{}
	}

	before, after = unquote.Replace(before), unquote.Replace(after)
	if !hasVerb || len(arguments) == 0 {
		return shellText{text: before + after, known: true, exact: format.exact}
	}

	var out strings.Builder
	exact := format.exact
	for _, argument := range arguments {
		out.WriteString(before + argument.text + after)
		exact = exact && argument.exact
	}
	return shellText{text: out.String(), known: true, exact: exact}
}
