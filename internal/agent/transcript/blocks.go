package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A blockReader reads Anthropic's content blocks, with the wording that Claude
// Code puts in them.
type blockReader struct {
	b *builder

	delegated   bool           // the "user" is another agent
	interrupted bool           // the person's next words follow stopping the agent
	details     gjson.Result   // what Claude Code records beside the current result
	skillCalls  map[string]int // indexes into Uses, by the id of a waiting call
}

func (r *blockReader) assistant(content gjson.Result) {
	if !content.IsArray() {
		r.b.assistant(content.Str)
		return
	}
	content.ForEach(func(_, block gjson.Result) bool {
		switch block.Get("type").Str {
		case "text", "output_text":
			r.b.assistant(block.Get("text").Str)
		case "tool_use":
			r.toolUse(block.Get("id").Str, block.Get("name").Str, block.Get("input"))
		}
		return true
	})
}

func (r *blockReader) toolUse(id, tool string, input gjson.Result) {
	r.interrupted = false
	r.b.call(id, callOf(tool, input))
	if tool != "Skill" {
		return
	}

	n := len(r.b.Uses)
	r.b.use(Use{Skill: strings.TrimPrefix(input.Get("skill").Str, "/")})
	if len(r.b.Uses) > n {
		if r.skillCalls == nil {
			r.skillCalls = map[string]int{}
		}
		r.skillCalls[start(id, maxSkillName)] = n
	}
}

// results settles the calls that a user message answers, and returns its text.
func (r *blockReader) results(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}

	var texts []string
	content.ForEach(func(_, block gjson.Result) bool {
		var kind, id, text string
		var output gjson.Result
		var failed bool
		block.ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "type":
				kind = value.Str
			case "tool_use_id":
				id = value.Str
			case "text":
				text = value.Str
			case "content":
				output = value
			case "is_error":
				failed = value.Bool()
			}
			return true
		})

		switch {
		case kind == "tool_result":
			r.result(id, textOf(output), failed)
		case strings.HasPrefix(text, interruptMark):
			r.interrupted = true
		case text != "":
			texts = append(texts, text)
		}
		return true
	})

	return strings.Join(texts, "\n")
}

const interruptMark = "[Request interrupted by user"

func (r *blockReader) result(id, output string, failed bool) {
	if i, ok := r.skillCalls[id]; ok {
		r.b.Uses[i].Failed = failed
		delete(r.skillCalls, id)
	}
	switch {
	case !failed:
		c := r.b.result(id, Succeeded, 0, withoutTags(output, "system-reminder"))
		if c != nil && c.Action == Edit {
			r.b.keepShown(c, r.details.Raw)
		}
	case hasAnyPrefix(output, "The user doesn't want to proceed", "The user doesn't want to take this action"):
		r.refusal(r.b.result(id, Refused, 0, ""), output)
	case strings.HasPrefix(output, interruptMark):
		r.b.result(id, Unfinished, 0, "")
		r.interrupted = true
	case hasAnyPrefix(output, "<tool_use_error>Sibling tool call errored", "<tool_use_error>Cancelled"):
		r.b.result(id, Unfinished, 0, "")
	case strings.HasPrefix(output, "<tool_use_error>"):
		r.b.result(id, Failed, 0, between(output, "tool_use_error"))
	default:
		code, rest, _ := leadingExitCode(output)
		r.b.result(id, Failed, code, rest)
	}
}

// refusal adds what the person said when refusing c.
func (r *blockReader) refusal(c *Call, output string) {
	_, words, said := strings.Cut(output, "the user said:\n")

	// An MCP server words its own errors, so it could forge these. What follows a
	// declined question is the harness's wording.
	if !said || c == nil || r.delegated || c.Tool == "AskUserQuestion" || strings.HasPrefix(c.Tool, "mcp__") {
		r.interrupted = true
		return
	}

	words, _, _ = strings.Cut(words, "\n\nNote: The user's next message")
	r.b.user(withoutTags(words, "system-reminder"), true)
}

// typed adds the part of a user message's text that the person wrote, and
// reports whether there was any.
func (r *blockReader) typed(s string) bool {
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, interruptMark) {
		r.interrupted = true
		_, s, _ = strings.Cut(s, "]")
	}

	s = TypedPrompt(s)
	switch {
	case s == "", r.delegated:
		return false
	case strings.HasPrefix(s, "Implement the following plan:"):
		r.b.assistant(s) // the model's own plan, which the person approved
		return false
	}

	r.b.user(s, r.interrupted)
	r.interrupted = false
	return true
}
