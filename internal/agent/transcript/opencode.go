package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// openCodeFormat is what `opencode export` prints.
func openCodeFormat() format {
	return format{
		name: agent.OpenCode,
		matches: func(doc gjson.Result) bool {
			return doc.Get("info").IsObject() && doc.Get("messages.0.parts").IsArray()
		},
		document: readOpenCode,
	}
}

type openCode struct {
	b           *builder
	delegated   bool // the "user" is another agent
	interrupted bool
}

func readOpenCode(b *builder, doc gjson.Result) {
	session := doc.Get("info")
	b.ID, b.Title, b.Dir = session.Get("id").Str, session.Get("title").Str, session.Get("directory").Str
	r := openCode{b: b, delegated: session.Get("parentID").Str != ""}
	undoneFrom, standing := cmp.Or(session.Get("revert.partID").Str, session.Get("revert.messageID").Str), -1
	doc.Get("messages").ForEach(func(_, message gjson.Result) bool {
		info := message.Get("info")
		id, role, created, summary := info.Get("id").Str, info.Get("role").Str, info.Get("time.created"), info.Get("summary")
		if role == "assistant" {
			b.Requests++
			r.interrupted = false
		}

		message.Get("parts").ForEach(func(_, part gjson.Result) bool {
			b.at(part)
			b.stamp(part.Get("id").Str, created)

			undoStartsHere := undoneFrom == id || undoneFrom == b.id
			if standing < 0 && undoneFrom != "" && undoStartsHere {
				standing = len(b.Events)
			}
			if summary.Type != gjson.True { // a summary retells what is above it
				r.part(role, part)
			}
			return true
		})

		r.interrupted = r.interrupted || info.Get("error.name").Str == "MessageAbortedError"
		return true
	})

	if standing >= 0 && b.Dropped == 0 {
		b.Events = b.Events[:standing]
	}
}

func (r *openCode) part(role string, part gjson.Result) {
	switch part.Get("type").Str {
	case "text":
		switch text := part.Get("text").Str; {
		case part.Get("synthetic").Bool(), part.Get("ignored").Bool():
		case role == "assistant":
			r.b.assistant(text)
		case role == "user" && !r.delegated:
			r.b.user(TypedPrompt(text), r.interrupted)
			r.interrupted = false
		}
	case "tool":
		r.tool(part.Get("tool").Str, part.Get("state"))
	case "reasoning", "step-start", "step-finish", "patch", "file", "subtask", "snapshot", "agent", "compaction", "retry":
	default:
		r.b.Unknown++
	}
}

func (r *openCode) tool(tool string, state gjson.Result) {
	input := state.Get("input")
	described := callOf(tool, input)
	describePatch(&described, input.Get("patchText").Str)
	c := r.b.call("", described)
	output, failure := state.Get("output").Str, strings.TrimPrefix(state.Get("error").Str, "Error: ")
	switch status, exit := state.Get("status").Str, state.Get("metadata.exit"); {
	case strings.HasPrefix(failure, "The user rejected permission"):
		r.b.settle(c, Refused, 0, "")
		// An MCP server words its own errors, so only a built-in tool's are believed.
		_, words, said := strings.Cut(failure, "with the following feedback:")
		r.interrupted = !said
		if said && c.Action != Other && !r.delegated {
			r.b.user(words, true)
		}
	case strings.HasPrefix(failure, "Tool execution aborted"):
	case status == "error", tool == "invalid":
		r.b.settle(c, Failed, 0, cmp.Or(failure, output))
	case status != "completed":
	case c.Action == Run && exit.Type != gjson.Number: // out of time, or stopped
		r.b.settle(c, Unfinished, 0, output)
	default:
		r.b.settle(c, outcomeOfExit(int(exit.Int())), int(exit.Int()), output)
	}

	if c.Action == Edit {
		r.b.keepShown(c, state.Get("metadata").Raw)
	}
	if tool == "skill" {
		r.b.use(Use{Skill: input.Get("name").Str, Failed: c.Outcome == Failed || c.Outcome == Refused})
	}
}
