package transcript

import "strings"

func specStoryMarker(line string) (Kind, bool) {
	if !strings.HasSuffix(line, "**_") {
		return 0, false
	}
	if hasAnyPrefix(line, "_**Agent", "_**Assistant") {
		return Assistant, true
	}

	// A sidechain's prompt is the parent agent's.
	if strings.HasPrefix(line, "_**User") && strings.Contains(line, "sidechain") {
		return Assistant, true
	}
	return User, strings.HasPrefix(line, "_**User")
}

// specStoryTurn splits an agent's turn into prose and <tool-use> elements.
func (p *pasted) specStoryTurn(turn string) {
	for turn != "" {
		prose, rest, found := strings.Cut(turn, "<tool-use ")
		p.b.assistant(withoutRules(withoutTags(prose, "think")))
		if !found {
			return
		}

		p.b.line += strings.Count(prose, "\n")
		var element string
		element, turn, _ = strings.Cut(rest, "</tool-use>")
		p.specStoryCall(element)
		p.b.line += strings.Count(element, "\n")
	}
}

func (p *pasted) specStoryCall(element string) {
	attribute := func(name string) string {
		_, rest, _ := strings.Cut(element, name+`="`)
		value, _, _ := strings.Cut(rest, `"`)
		return value
	}

	c := Call{Tool: attribute("data-tool-name")}
	c.Action = actionOf(c.Tool)
	switch attribute("data-tool-type") {
	case "shell":
		c.Action = Run
	case "write":
		c.Action = Edit
	case "read", "search":
		c.Action = View
	}

	_, body, _ := strings.Cut(element, "</summary>")
	lead, language, output, rest := cutFenced(body)
	purpose, quoted, _ := strings.Cut(lead, "`")
	path, _, _ := strings.Cut(quoted, "`")
	switch c.Action {
	case Run:
		c.Purpose, c.Command = strings.TrimSpace(purpose), quoted[:max(0, strings.LastIndexByte(quoted, '`'))]
		if language == "bash" || language == "sh" {
			c.Command = output
			_, _, output, _ = cutFenced(rest)
		}
	case Edit:
		c.Path, c.input, output = path, output, ""
	case View:
		c.Path = path
	default:
	}

	call := p.b.call("", c)
	switch code, rest, _ := leadingExitCode(output); {
	case strings.HasPrefix(output, "The user doesn't want to proceed"):
		p.b.settle(call, Refused, 0, "")
		p.interrupted = true
	case code != 0:
		p.b.settle(call, Failed, code, rest)
	default:
		p.b.settle(call, Succeeded, 0, rest)
	}
}

// cutFenced splits s around its first fenced block.
func cutFenced(s string) (before, language, code, after string) {
	before, rest, _ := strings.Cut(s, "\n```")
	language, rest, _ = strings.Cut(rest, "\n")
	code, after, _ = strings.Cut("\n"+rest, "\n```")
	return before, language, strings.TrimSpace(code), after
}
