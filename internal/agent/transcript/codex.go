package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func codexFormat() format {
	return format{
		name: agent.Codex,
		matches: func(record gjson.Result) bool {
			return slices.Contains([]string{"session_meta", "turn_context", "response_item", "event_msg"}, record.Get("type").Str) &&
				record.Get("payload").IsObject()
		},
		open: func(b *builder) recordReader {
			return &codex{b: b, skills: skillReads{b: b}, calls: map[string]*codexCall{}, running: map[string]*codexCall{}}
		},
	}
}

// codex reads a rollout, which holds most things twice: as an item that the
// model saw, and as an event that the person saw. Either may be missing.
type codex struct {
	b      *builder
	skills skillReads

	calls   map[string]*codexCall // by id
	running map[string]*codexCall // by the session number that later calls poll
	latest  *codexCall

	unpaired    codexMessage // the last message, until its twin arrives
	prompts     []int        // the line of each, for rolling back
	turn        string
	tokens      int64
	delegated   bool // the "user" is another agent
	interrupted bool
}

type codexMessage struct {
	kind       Kind
	text       string
	line       int
	event      bool
	interrupts bool
}

func (r *codex) record(record gjson.Result) bool {
	payload := record.Get("payload")
	r.b.stamp("", record.Get("timestamp"))
	switch record.Get("type").Str {
	case "session_meta":
		if r.b.ID == "" { // a fork goes on to copy its parent's
			r.b.ID, r.b.Dir = clip(payload.Get("id").Str, maxName), clip(payload.Get("cwd").Str, maxName)
			r.delegated = payload.Get("source.subagent").Exists()
		}
	case "turn_context":
		r.b.dir = clip(payload.Get("cwd").Str, maxName)
		r.turn = start(payload.Get("turn_id").Str, maxSkillName/2)
	case "response_item":
		return r.item(payload)
	case "event_msg":
		return r.event(payload)
	case "compacted": // repeats earlier prompts
	default:
		return false
	}

	return true
}

func (r *codex) finish() { r.skills.endTurn() }

func (r *codex) item(item gjson.Result) bool {
	switch item.Get("type").Str {
	case "message":
		switch item.Get("role").Str {
		case "user":
			r.userItem(item.Get("content"))
		case "developer":
			r.developerMessage(textOf(item.Get("content")))
		case "assistant":
			r.message(Assistant, textOf(item.Get("content")), false)
		}
	case "function_call":
		r.function(item.Get("call_id").Str, item.Get("name").Str, gjson.Parse(item.Get("arguments").Str))
	case "local_shell_call":
		r.function(item.Get("call_id").Str, "shell", item.Get("action"))
	case "custom_tool_call":
		r.call(item.Get("call_id").Str, Call{Tool: item.Get("name").Str}, item.Get("input").Str)
	case "function_call_output", "custom_tool_call_output":
		r.output(item.Get("call_id").Str, textOf(item.Get("output")))
	case "web_search_call":
		c := r.b.call("", Call{Tool: "web_search", Purpose: shortInput(item.Get("action"))})
		r.b.settle(c, Succeeded, 0, "")
	case "reasoning", "ghost_snapshot", "compaction":
	default:
		return false
	}
	return true
}

func (r *codex) event(event gjson.Result) bool {
	switch event.Get("type").Str {
	case "user_message":
		r.message(User, event.Get("message").Str, true)
	case "agent_message":
		r.message(Assistant, event.Get("message").Str, true)
	case "exec_command_end":
		r.commandEnd(event.Get("call_id").Str, event)
	case "item_completed":
		switch item := event.Get("item"); item.Get("type").Str {
		case "CommandExecution":
			r.commandEnd(item.Get("id").Str, item)
		case "UserMessage":
			r.message(User, textOf(item.Get("content")), true)
		case "Plan":
			r.b.assistant(item.Get("text").Str)
		case "AgentMessage":
			r.message(Assistant, textOf(item.Get("content")), true)
		}
	case "token_count":
		// The same total is written again whenever the rate limits change.
		if total := event.Get("info.total_token_usage.total_tokens").Int(); total != 0 && total != r.tokens {
			r.tokens = total
			r.b.Requests++
		}
	case "task_started":
		r.turn, r.unpaired = start(event.Get("turn_id").Str, maxSkillName/2), codexMessage{}
	case "turn_aborted":
		r.interrupted = event.Get("reason").Str == "interrupted"
	case "thread_rolled_back":
		if n := int(min(event.Get("num_turns").Int(), int64(len(r.prompts)))); n > 0 {
			r.b.withdraw(r.prompts[len(r.prompts)-n])
			r.prompts, r.unpaired = r.prompts[:len(r.prompts)-n], codexMessage{}
		}
	case "task_complete", "patch_apply_end", "web_search_end", "mcp_tool_call_end", "agent_reasoning", "context_compacted":
	default:
		return false
	}
	return true
}

// userItem keeps the parts of a user-role item that Codex did not inject.
func (r *codex) userItem(content gjson.Result) {
	var typed []string
	for _, part := range content.Array() {
		switch s := strings.TrimSpace(part.Get("text").Str); {
		case strings.HasPrefix(s, "<skill>"):
			name := between(s, "name")
			r.identify(name)
			r.skills.requested(name)
		case s != "" && !codexInjected(s):
			typed = append(typed, s)
		}
	}

	r.message(User, strings.Join(typed, "\n"), false)
}

// codexInjected knows context by its wrapping. If a person types such a thing,
// the event that follows still has it.
func codexInjected(s string) bool {
	if hasAnyPrefix(s, "# AGENTS.md instructions", "<image", "</image>") {
		return true
	}

	rest, tagged := strings.CutPrefix(s, "<")
	end := strings.IndexAny(rest, " >")
	return tagged && end > 0 && strings.HasSuffix(s, "</"+rest[:end]+">")
}

func (r *codex) message(kind Kind, text string, event bool) {
	if kind == User && strings.HasPrefix(text, "# Context from my IDE setup:") {
		_, request, _ := strings.Cut(text, "## My request for Codex:")
		text = cmp.Or(request, text)
	}

	if kind == User {
		text = TypedPrompt(text)
	}

	text = r.b.clipText(strings.TrimSpace(text))
	if text == "" {
		return
	}

	last := r.unpaired
	twin := last.text != "" && last.kind == kind && last.event != event
	r.unpaired = codexMessage{}
	switch {
	case twin && last.text == text:
		return
	case twin && kind == User && event: // the event has the cleaner text
		r.b.withdraw(last.line)
		r.prompts = r.prompts[:max(0, len(r.prompts)-1)]
		r.interrupted = last.interrupts
	default:
		r.unpaired = codexMessage{kind, text, r.b.line, event, r.interrupted}
	}

	r.identify(digestOf(text))
	if kind == Assistant {
		r.b.assistant(text)
		return
	}

	r.skills.endTurn()
	if !r.delegated {
		if len(r.prompts) >= maxUses {
			r.prompts = slices.Delete(r.prompts, 0, maxUses/2)
		}

		r.prompts = append(r.prompts, r.b.line)
		r.b.user(text, r.interrupted)
		r.skills.mention(text)
	}

	r.interrupted = false
}

// identify gives what has no id of its own one that a fork's copy shares.
func (r *codex) identify(what string) {
	if r.turn != "" {
		r.b.id = r.turn + "/" + start(what, maxSkillName/2)
	}
}

func digestOf(text string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 16)
}
