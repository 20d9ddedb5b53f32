package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func claudeAIFormat() format {
	return format{
		name:     "claude-ai",
		matches:  func(doc gjson.Result) bool { return doc.Get("chat_messages").IsArray() },
		document: readClaudeAI,
	}
}

func readClaudeAI(b *builder, doc gjson.Result) {
	b.ID, b.Title = doc.Get("uuid").Str, doc.Get("name").Str
	skills := skillReads{b: b}
	for _, message := range claudeAIBranch(doc) {
		b.at(message)
		b.stamp(message.Get("uuid").Str, message.Get("created_at"))
		switch message.Get("sender").Str {
		case "human":
			skills.endTurn()
			words := cmp.Or(textOf(message.Get("content")), message.Get("text").Str)
			names := slices.Concat(message.Get("attachments.#.file_name").Array(), message.Get("files.#.file_name").Array())
			b.user(withAttachments(words, names), false)
		case "assistant":
			b.Requests++
			if !readClaudeAIBlocks(b, &skills, message.Get("content")) {
				b.assistant(message.Get("text").Str)
			}
		default:
			b.Unknown++
		}
	}
}

// withAttachments names the files that came with a turn, after its words.
func withAttachments(words string, files []gjson.Result) string {
	var names []string
	for _, file := range files {
		if file.Str != "" {
			names = append(names, file.Str)
		}
	}

	if len(names) == 0 {
		return words
	}

	slices.Sort(names)
	return words + "\n[Attached: " + strings.Join(slices.Compact(names), ", ") + "]"
}

// claudeAIBranch gives the messages that the person last saw, in the file's
// order. Older exports name no parents, and so have one branch.
func claudeAIBranch(doc gjson.Result) []gjson.Result {
	var messages []gjson.Result
	doc.Get("chat_messages").ForEach(func(_, message gjson.Result) bool {
		messages = append(messages, message)
		return true
	})

	parents := map[string]string{}
	var newest, newestTime string
	for _, message := range messages {
		id, parent := message.Get("uuid").Str, message.Get("parent_message_uuid").Str
		if parent != "" {
			parents[id] = parent
		}
		if created := message.Get("created_at").Str; created >= newestTime {
			newest, newestTime = id, created
		}
	}

	id := doc.Get("current_leaf_message_uuid").Str
	if parents[id] == "" {
		id = newest
	}

	onBranch := map[string]bool{}
	for ; id != "" && !onBranch[id]; id = parents[id] {
		onBranch[id] = true
	}

	return slices.DeleteFunc(messages, func(message gjson.Result) bool {
		id := message.Get("uuid").Str
		return parents[id] != "" && !onBranch[id]
	})
}

// readClaudeAIBlocks reports whether the blocks held any prose or call.
func readClaudeAIBlocks(b *builder, skills *skillReads, content gjson.Result) (found bool) {
	content.ForEach(func(_, block gjson.Result) bool {
		// Without ids, a result belongs to the last call of its tool.
		name := block.Get("name").Str
		switch block.Get("type").Str {
		case "text":
			b.assistant(block.Get("text").Str)
			found = found || block.Get("text").Str != ""
		case "tool_use":
			b.call(cmp.Or(block.Get("id").Str, name), callOf(name, block.Get("input")))
			found = true
		case "tool_result":
			outcome, code, output := Succeeded, 0, textOf(block.Get("content"))
			if name == "bash_tool" && whole(output) {
				code = int(gjson.Get(output, "returncode").Int())
			}
			if code != 0 || block.Get("is_error").Bool() {
				outcome = Failed
			}
			if c := b.result(cmp.Or(block.Get("tool_use_id").Str, name), outcome, code, output); c != nil && outcome == Succeeded {
				skills.observe(c)
			}
		case "thinking", "voice_note", "token_budget":
		default:
			b.Unknown++
		}

		return true
	})
	return found
}
