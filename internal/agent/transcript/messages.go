package transcript

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// messagesFormat is the messages of OpenAI's or Anthropic's API, one a record.
func messagesFormat() format {
	return format{
		name:    "messages",
		matches: isAPIMessage,
		open:    func(b *builder) recordReader { return &apiMessages{blockReader{b: b}} },
	}
}

// messageListFormat is the same messages inside a request or a saved run.
func messageListFormat() format {
	return format{
		name:    "messages",
		matches: func(doc gjson.Result) bool { return messageList(doc).Exists() },
		document: func(b *builder, doc gjson.Result) {
			b.ID, b.Title = doc.Get("id").Str, doc.Get("title").Str
			r := apiMessages{blockReader{b: b}}
			messageList(doc).ForEach(func(_, message gjson.Result) bool {
				b.at(message)
				if !r.record(message) {
					b.Unknown++
				}
				return true
			})
		},
	}
}

func isAPIMessage(record gjson.Result) bool {
	switch record.Get("role").Str {
	case "system", "developer", "user", "assistant", "tool":
		return record.Get("content").Exists() || record.Get("tool_calls").Exists()
	}
	return false
}

func messageList(doc gjson.Result) gjson.Result {
	for _, key := range []string{"messages", "history", "input"} {
		if list := doc.Get(key); list.IsArray() && isAPIMessage(list.Get("0")) {
			return list
		}
	}
	return gjson.Result{}
}

type apiMessages struct{ blockReader }

func (r *apiMessages) record(message gjson.Result) bool {
	content := message.Get("content")
	switch cmp.Or(message.Get("role").Str, message.Get("type").Str) {
	case "system", "developer", "reasoning":
	case "user":
		r.typed(r.results(content))
	case "assistant":
		r.b.Requests++
		r.assistant(content)
		message.Get("tool_calls").ForEach(func(_, call gjson.Result) bool {
			r.function(call.Get("id").Str, call.Get("function"))
			return true
		})
	case "function_call":
		r.function(message.Get("call_id").Str, message)
	case "tool":
		r.output(cmp.Or(message.Get("tool_call_id").Str, message.Get("tool_call_ids.0").Str), textOf(content))
	case "function_call_output":
		r.output(message.Get("call_id").Str, textOf(message.Get("output")))
	default:
		return false
	}

	return true
}

func (r *apiMessages) finish() {}

func (r *apiMessages) function(id string, function gjson.Result) {
	arguments := function.Get("arguments")
	if arguments.Type == gjson.String {
		arguments = gjson.Parse(arguments.Str)
	}
	r.toolUse(id, function.Get("name").Str, arguments)
}

// output settles a call. OpenAI has no error flag, so a call has failed only if its output says so.
func (r *apiMessages) output(id, output string) {
	code, rest, stated := leadingExitCode(output)
	outcome := Succeeded
	startsWithError := !stated && hasAnyPrefix(strings.TrimSpace(output), "Error:", "Traceback (most recent call last)")
	if code != 0 || startsWithError {
		outcome = Failed
	}

	r.b.result(id, outcome, code, rest)
}
