package distill

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// slot stands for a <placeholder>, which a shell would read as two redirections.
const slot = "\uE000"

var slotPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<\pL(?:[\pL\pN_ ./-]{0,38}[\pL\pN.])?>`)
})

// A shellCall is one part of a pipeline or list, with its quoting undone.
type shellCall struct {
	settings  []string // NAME=value, before the program
	words     []string
	redirects []string
	input     *shellCall // what is piped into it
}

// shellCalls returns every call in a command, however deeply it is nested, or
// nil if it is no shell syntax.
func shellCalls(command string) []*shellCall {
	source := slotPattern().ReplaceAllString(command, slot)
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return nil
	}
	var calls []*shellCall
	feeds, made := map[*syntax.Stmt]*syntax.Stmt{}, map[*syntax.Stmt]*shellCall{}
	syntax.Walk(file, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		call := &shellCall{input: made[feeds[stmt]], redirects: shellRedirects(source, stmt)}
		switch cmd := stmt.Cmd.(type) {
		case *syntax.CallExpr:
			for _, assign := range cmd.Assigns {
				call.settings = append(call.settings, sourceOf(source, assign))
			}
			for _, word := range cmd.Args {
				call.words = append(call.words, unquoted(source, word.Parts))
			}
		case *syntax.BinaryCmd:
			if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
				feeds[cmd.Y] = lastStage(cmd.X)
			}
		case nil:
		default: // a loop, declaration or the like is compared as it is written
			call.words = strings.Fields(sourceOf(source, cmd))
		}
		if len(call.settings)+len(call.words)+len(call.redirects) > 0 {
			made[stmt], calls = call, append(calls, call)
		}
		return true
	})
	return calls
}

func lastStage(stmt *syntax.Stmt) *syntax.Stmt {
	if list, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		return lastStage(list.Y)
	}
	return stmt
}

// shellRedirects leaves out those that only merge or discard output.
func shellRedirects(source string, stmt *syntax.Stmt) []string {
	var redirects []string
	for _, redirect := range stmt.Redirs {
		target := unquoted(source, redirect.Word.Parts)
		if target == "/dev/null" || redirect.Op == syntax.DplOut && (target == "1" || target == "2") {
			continue
		}
		if redirect.Hdoc != nil {
			target = unquoted(source, redirect.Hdoc.Parts)
		}
		redirects = append(redirects, redirect.Op.String()+target)
	}
	return redirects
}

func sourceOf(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

func unquoted(source string, parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(unquoted(source, part.Parts))
		default:
			word.WriteString(sourceOf(source, part))
		}
	}
	return word.String()
}

// repeats reports whether c is the call that was shown, but for placeholders.
// No word may be left out: without --dry-run a command is another command.
func (c *shellCall) repeats(shown *shellCall) bool {
	if len(c.words) > 0 && (len(shown.words) == 0 || c.words[0] != shown.words[0]) {
		return false
	}
	if c.input != nil && (shown.input == nil || !c.input.repeats(shown.input)) {
		return false
	}
	return wordsFit(c.words, shown.words) && wordsFit(c.settings, shown.settings) &&
		(len(c.redirects) == 0 || wordsFit(c.redirects, shown.redirects))
}

// wordsFit lets a placeholder on its own stand for several arguments.
func wordsFit(pattern, words []string) bool {
	if len(pattern) > len(words) {
		return false
	}
	fits := make([]bool, len(words)+1) // whether the pattern so far fits words[:i]
	fits[0] = true
	for _, want := range pattern {
		next := make([]bool, len(fits))
		for i, word := range words {
			if want == slot {
				next[i+1] = (fits[i] || next[i]) && !strings.HasPrefix(word, "-")
			} else {
				next[i+1] = fits[i] && wordFits(want, word)
			}
		}
		fits = next
	}
	return fits[len(words)]
}

func wordFits(pattern, word string) bool {
	pieces := strings.Split(pattern, slot)
	rest, ok := strings.CutPrefix(word, pieces[0])
	if len(pieces) == 1 || !ok {
		return ok && rest == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, rest, ok = strings.Cut(rest, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[len(pieces)-1])
}

// A commandSet holds commands that a conversation shows.
type commandSet struct {
	texts []string
	calls []*shellCall
}

func (s *commandSet) add(command string) {
	if command = strings.TrimSpace(command); command != "" {
		s.texts, s.calls = append(s.texts, command), append(s.calls, shellCalls(command)...)
	}
}

// has reports whether the set shows every part of command.
func (s *commandSet) has(command string) bool {
	if slices.Contains(s.texts, strings.TrimSpace(command)) {
		return true
	}
	calls := shellCalls(command)
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call *shellCall) bool {
		return !slices.ContainsFunc(s.calls, call.repeats)
	})
}

// begins reports whether name is how a call in the set starts, as a sentence
// names `git commit` without its arguments.
func (s *commandSet) begins(name string) bool {
	words := strings.Fields(name)
	return slices.ContainsFunc(s.calls, func(call *shellCall) bool {
		return len(call.words) >= len(words) && slices.Equal(call.words[:len(words)], words)
	})
}
