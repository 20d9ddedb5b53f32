package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

func cursorFormat() format {
	return format{
		name: "cursor",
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
		words := textOf(content)
		// Attached files come first, and may quote the tag.
		if i := strings.LastIndex(words, "<user_query>"); i >= 0 {
			words = between(words[i:], "user_query")
		}
		r.skills.endTurn()
		r.b.user(withoutTags(words, "attached_files", "user_info", "system_reminder"), r.interrupted)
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
