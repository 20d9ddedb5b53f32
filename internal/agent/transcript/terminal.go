package transcript

import "strings"

// terminalMarker knows the glyphs of Claude Code and Gemini CLI.
func terminalMarker(line string) (kind Kind, rest string, ok bool) {
	if strings.HasPrefix(strings.TrimPrefix(line, " "), "╭─") {
		return Tool, "", true
	}

	glyph, rest, _ := strings.Cut(line, " ")
	switch glyph {
	case ">", "❯":
		return User, rest, true
	case "⏺", "●", "✦":
		return Assistant, rest, true
	}
	return 0, "", false
}

func (p *pasted) terminalTurn(lines []string) {
	if p.kind == Tool {
		p.boxedCall(lines)
		return
	}

	for i, line := range lines {
		// A prompt's later paragraphs are indented; anything else is the terminal's own.
		if p.kind == User && i > 0 && lines[i-1] == "" && line != "" && !strings.HasPrefix(line, " ") {
			lines = lines[:i]
			break
		}
		lines[i] = strings.TrimPrefix(line, "  ")
	}

	said, output, answered := strings.Cut(strings.Join(lines, "\n"), "⎿")
	said, output = strings.TrimSpace(said), unindent(output)
	tool, argument, _ := strings.Cut(said, "(")
	switch {
	case p.kind == User:
		if !strings.HasPrefix(said, "/") || strings.Contains(firstWord(said)[1:], "/") {
			p.typed(said)
		}
	case argument != "" && !strings.ContainsAny(tool, " \n") && (answered || actionOf(tool) != Other):
		p.terminalCall(tool, argument, output, answered)
	default:
		p.b.assistant(said)
		p.interrupted = strings.HasPrefix(output, "Interrupted")
	}
}

func (p *pasted) terminalCall(tool, argument, output string, answered bool) {
	argument = strings.TrimSuffix(strings.TrimSuffix(argument, "…"), ")")
	c := Call{Tool: tool, Action: actionOf(tool)}
	switch {
	case c.Action == Run && !strings.HasSuffix(argument, "…"): // a cut command is not one to repeat
		c.Command = unindent(argument)
	case c.Action == Run:
		c.Action, c.Purpose = Other, argument
	case c.Action != Other && !strings.Contains(argument, `: "`): // not named arguments
		c.Path = argument
	}

	call := p.b.call("", c)
	code, rest, _ := leadingExitCode(output)
	p.interrupted = hasAnyPrefix(output, "No (tell Claude", "User rejected", "Interrupted")
	switch {
	case !answered, strings.HasPrefix(output, "Interrupted"):
	case p.interrupted:
		p.b.settle(call, Refused, 0, "")
	case code != 0, strings.HasPrefix(output, "Error"):
		p.b.settle(call, Failed, code, rest)
	default:
		p.b.settle(call, Succeeded, 0, output)
	}
}

// boxedCall reads a box that Gemini CLI drew. Other boxes are banners.
func (p *pasted) boxedCall(lines []string) {
	var inside []string
	for _, line := range lines {
		if line, ok := strings.CutPrefix(strings.TrimSpace(line), "│"); ok {
			inside = append(inside, strings.TrimSpace(strings.TrimSuffix(line, "│")))
		}
	}

	if len(inside) == 0 {
		return
	}

	mark, title, _ := strings.Cut(inside[0], " ")
	outcome := Succeeded
	switch mark {
	case "✔", "✓":
	case "x", "✗", "✖":
		outcome = Failed
	case "-":
		outcome = Refused
	default:
		return
	}

	tool, argument, _ := strings.Cut(strings.TrimSpace(title), " ")
	c := Call{Tool: tool, Action: actionOf(tool)}
	if c.Action == Run {
		c.Command = argument
		if i := strings.LastIndex(argument, " ("); i >= 0 && strings.HasSuffix(argument, ")") {
			c.Command, c.Purpose = argument[:i], argument[i+2:len(argument)-1]
		}
		if strings.HasSuffix(argument, "…") {
			c = Call{Tool: tool, Purpose: argument}
		}
	} else {
		c.Path, _, _ = strings.Cut(strings.TrimPrefix(argument, "Writing to "), ": ")
	}

	p.interrupted = outcome == Refused
	p.b.settle(p.b.call("", c), outcome, 0, strings.TrimSpace(strings.Join(inside[1:], "\n")))
}

func unindent(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, "\n")
}

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}
