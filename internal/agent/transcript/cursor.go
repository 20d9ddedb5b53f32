package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"strings"

	"github.com/tidwall/gjson"
)

func cursorFormat() format {
	return format{
		name: agent.Cursor,
		matches: func(record gjson.Result) bool {
			role := record.Get("role").Str
			return (role == "user" || role == "assistant") && record.Get("message.content").Exists()
		},
		open: func(b *builder) recordReader { return &cursor{b: b, skills: skillReads{b: b}} },
	}
}

// cursor reads an agent transcript. It has no results, so calls stay unfinished.
type cursor struct {
	b           *builder
	skills      skillReads
	interrupted bool
}

func (r *cursor) record(record gjson.Result) bool {
	content := record.Get("message.content")
	switch record.Get("role").Str {
	case "user":
		r.skills.endTurn()
		r.b.user(TypedPrompt(cursorPrompt(textOf(content))), r.interrupted)
		r.interrupted = false
	case "assistant":
		r.b.Requests++
		for _, block := range content.Array() {
			r.block(block)
		}
	default:
		r.interrupted = record.Get("status").Str == "aborted"
		return record.Get("type").Str == "turn_ended"
	}

	return true
}

func (r *cursor) block(block gjson.Result) {
	switch block.Get("type").Str {
	case "":
		r.b.assistant(block.Str)
	case "text":
		r.b.assistant(block.Get("text").Str)
	case "tool_use":
		input := block.Get("input")
		c := callOf(block.Get("name").Str, input)
		describePatch(&c, input.Str)
		r.skills.observe(r.b.call("", c))
	}
}

func (r *cursor) finish() {}

// cursorPrompt leaves out what Cursor puts around the person's words.
func cursorPrompt(s string) string {
	// Attached files come first, and may quote the tag.
	if i := strings.LastIndex(s, "<user_query>"); i >= 0 {
		return between(s[i:], "user_query")
	}
	return withoutTags(s, "attached_files", "user_info", "system_reminder")
}

func isCursorMarker(line string) bool {
	return hasAnyPrefix(line, "[Thinking]", "[Tool call]", "[Tool result]")
}

// cursorTextTurn reads a reply in Cursor's older text form, where a marker's
// body is indented. A result says nothing of how the call ended.
func cursorTextTurn(b *builder, lines []string) {
	var last *Call
	for len(lines) > 0 {
		marked, n := isCursorMarker(lines[0]), 1
		for n < len(lines) && !isCursorMarker(lines[n]) {
			indentedOrEmpty := lines[n] == "" || hasAnyPrefix(lines[n], " ", "\t")
			if marked && !indentedOrEmpty {
				break
			}
			n++
		}

		switch tool, called := strings.CutPrefix(lines[0], "[Tool call]"); {
		case !marked:
			b.assistant(strings.Join(lines[:n], "\n"))
		case called:
			last = b.call("", cursorTextCall(strings.TrimSpace(tool), lines[1:n]))
		case strings.HasPrefix(lines[0], "[Tool result]") && last != nil:
			b.settle(last, Unfinished, 0, unindent(strings.Join(lines[1:n], "\n")))
			last = nil
		}

		lines, b.line = lines[n:], b.line+n
	}
}

func cursorTextCall(tool string, arguments []string) Call {
	c := Call{Tool: tool, Action: actionOf(tool)}
	for _, argument := range arguments {
		switch key, value, _ := strings.Cut(strings.TrimSpace(argument), ": "); {
		case key == "command" && c.Action == Run && c.Command == "":
			c.Command = value
		case key == "path" && c.Path == "":
			c.Path = value
		}
	}
	return c
}
