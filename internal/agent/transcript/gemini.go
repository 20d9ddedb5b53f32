package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func geminiFormat() format {
	return format{
		name: agent.Gemini,
		matches: func(record gjson.Result) bool {
			return record.Get("sessionId").Exists() && record.Get("projectHash").Exists()
		},
		open: func(b *builder) recordReader {
			return &gemini{b: b, seen: map[string]*geminiMessage{}, used: map[string]bool{}}
		},
	}
}

// gemini replays a log, in which a message is written again as it changes. The
// older form, one document, is a header that already holds every message.
type gemini struct {
	b *builder

	recent []*geminiMessage
	seen   map[string]*geminiMessage // the same, by id
	used   map[string]bool           // skill calls already counted

	delegated   bool // the "user" is another agent
	interrupted bool
}

type geminiMessage struct {
	id    string
	line  int
	spoke bool
	calls []*Call
}

func (r *gemini) record(record gjson.Result) bool {
	if record.Get("type").Exists() {
		return r.message(record)
	}

	if update := record.Get("$set"); update.IsObject() {
		r.header(update)
	} else if id := record.Get("$rewindTo"); id.Exists() {
		r.rewind(id.Str)
	} else if record.Get("sessionId").Exists() {
		r.header(record)
	} else {
		return false
	}
	return true
}

func (r *gemini) finish() {}

func (r *gemini) header(header gjson.Result) {
	r.b.ID, r.b.Title = cmp.Or(header.Get("sessionId").Str, r.b.ID), cmp.Or(header.Get("summary").Str, r.b.Title)
	r.delegated = r.delegated || header.Get("kind").Str == "subagent"
	messages := header.Get("messages")
	if !messages.IsArray() {
		return
	}

	requests := r.b.Requests
	r.rewind("")
	r.b.Requests = 0
	messages.ForEach(func(_, message gjson.Result) bool {
		r.b.at(message)
		if !r.message(message) {
			r.b.Unknown++
		}
		return true
	})

	r.b.Requests = max(r.b.Requests, requests)
}

// rewind removes a message and all after it, or everything if id is unknown.
func (r *gemini) rewind(id string) {
	target := r.seen[id]
	if target == nil {
		r.b.withdraw(0)
		r.recent, r.seen = nil, map[string]*geminiMessage{}
		return
	}

	for r.seen[id] != nil {
		last := len(r.recent) - 1
		delete(r.seen, r.recent[last].id)
		r.recent = r.recent[:last]
	}

	// Earlier messages can share its line, or have been added to since.
	var spared []Event
	for _, e := range slices.Backward(r.b.Events) {
		if e.Line < target.line {
			break
		}
		if r.seen[e.ID] != nil {
			spared = append(spared, e)
		}
	}

	r.b.withdraw(target.line)
	for _, e := range slices.Backward(spared) {
		r.b.Events, r.b.kept = append(r.b.Events, e), r.b.kept+weight(e)
	}
}

func (r *gemini) message(message gjson.Result) bool {
	r.b.stamp(message.Get("id").Str, message.Get("timestamp"))
	switch message.Get("type").Str {
	case "user":
		m, _ := r.track()
		if words := geminiPrompt(message); words != "" && !r.delegated {
			r.say(m, User, words)
			r.interrupted = false
		}
	case "gemini":
		m, fresh := r.track()
		if fresh {
			r.b.Requests++
			r.interrupted = false
		}
		r.say(m, Assistant, geminiText(message.Get("content")))
		message.Get("toolCalls").ForEach(func(i, call gjson.Result) bool {
			r.b.at(call)
			r.toolCall(m, int(i.Int()), call)
			return true
		})
	case "info":
		r.interrupted = r.interrupted || strings.HasPrefix(message.Get("content").Str, "Request cancelled")
	case "error", "warning":
	default:
		return false
	}

	return true
}

// track finds what is known of the current message.
func (r *gemini) track() (m *geminiMessage, fresh bool) {
	m = r.seen[r.b.id]
	if m != nil {
		return m, false
	}

	if len(r.recent) >= 2*geminiWindow {
		for _, old := range r.recent[:geminiWindow] {
			delete(r.seen, old.id)
		}
		r.recent = slices.Delete(r.recent, 0, geminiWindow)
	}

	m = &geminiMessage{id: r.b.id, line: r.b.line}
	if m.id != "" {
		r.recent, r.seen[m.id] = append(r.recent, m), m
	}
	return m, true
}

// geminiWindow is how many messages back a log can rewrite or rewind.
const geminiWindow = 2000

func (r *gemini) say(m *geminiMessage, kind Kind, text string) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return
	case m.spoke:
		for i := len(r.b.Events) - 1; i >= max(0, len(r.b.Events)-geminiWindow); i-- {
			if e := &r.b.Events[i]; e.ID == m.id && e.Kind == kind {
				text = r.b.clipText(text)
				r.b.kept += len(text) - len(e.Text)
				e.Text = text
				break
			}
		}
	case kind == User:
		r.b.user(text, r.interrupted)
	default:
		r.b.assistant(text)
	}

	m.spoke = true
}

func (r *gemini) toolCall(m *geminiMessage, i int, call gjson.Result) {
	tool, arguments := call.Get("name").Str, call.Get("args")
	var c *Call
	if i < len(m.calls) {
		c = m.calls[i]
	} else if c = r.b.call("", callOf(tool, arguments)); i < maxWaiting {
		m.calls = append(m.calls, c)
	}

	response := call.Get("result.0.functionResponse.response")
	output, failure := response.Get("output").Str, response.Get("error").Str
	switch status := call.Get("status").Str; {
	case status == "cancelled" && strings.Contains(failure, "User d"): // "denied", or "did not allow"
		r.b.settle(c, Refused, 0, "")
		r.interrupted = true
	case status == "cancelled":
		r.interrupted = true
	case status != "success" && status != "error":
		return
	case c.Action == Run && failure == "":
		code := geminiExitCode(output)
		outcome := outcomeOfExit(code)
		if status == "error" {
			outcome = Failed
		} else if strings.HasPrefix(output, "Command was ") { // cancelled, or out of time
			outcome = Unfinished
		}

		output, _, _ = strings.Cut(strings.TrimPrefix(output, "Output: "), "\nProcess Group PGID:")
		output = strings.TrimSuffix(output, "\nExit Code: "+strconv.Itoa(code))
		r.b.settle(c, outcome, code, output)
	case status == "error" || failure != "":
		r.b.settle(c, Failed, 0, cmp.Or(failure, output))
	default:
		r.b.settle(c, Succeeded, 0, output)
		if c.Action == Edit {
			r.b.keepShown(c, call.Get("resultDisplay").Raw)
		}
	}

	id := start(m.id, maxSkillName/2) + "/" + strconv.Itoa(i)
	if tool == "activate_skill" && !r.used[id] && len(r.used) < maxUses {
		r.used[id] = true
		r.b.use(Use{Skill: arguments.Get("name").Str, ID: id, Failed: c.Outcome != Succeeded})
	}
}

// geminiExitCode reads the lines that follow a command's own output.
func geminiExitCode(output string) int {
	for {
		i := strings.LastIndexByte(output, '\n')
		line := output[i+1:]
		if number, ok := strings.CutPrefix(line, "Exit Code: "); ok {
			code, _ := strconv.Atoi(strings.TrimSpace(number)) // "(none)" is no code
			return code
		}

		inFooter := line == "" || hasAnyPrefix(line, "Signal:", "Background PIDs:", "Process Group PGID:", "</")
		if i < 0 || !inFooter {
			return 0
		}

		output = output[:i]
	}
}

// geminiPrompt leaves out the files that an @mention appends, and injected context.
func geminiPrompt(message gjson.Result) string {
	words := cmp.Or(geminiText(message.Get("displayContent")), geminiText(message.Get("content")))
	words, _, _ = strings.Cut(words, "--- Content from referenced files ---")
	return TypedPrompt(withoutTags(words, "session_context", "hook_context", "state_snapshot"))
}

func geminiText(content gjson.Result) string {
	var texts []string
	for _, part := range content.Array() { // a lone string or part is a list of one
		if text := cmp.Or(part.Str, part.Get("text").Str); text != "" && !part.Get("thought").Bool() {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
