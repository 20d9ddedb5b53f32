package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

func chatGPTFormat() format {
	return format{
		name: "chatgpt",
		matches: func(record gjson.Result) bool {
			// An export that was cut short has lost current_node.
			mapping := record.Get("mapping")
			return mapping.IsObject() && (record.Get("current_node").Exists() || mapping.Get("*.message.author").Exists())
		},
		document: readChatGPT,
	}
}

type chatGPTNode struct {
	parent  string
	message gjson.Result
	line    int
}

// readChatGPT follows the branch that the person last saw. The others are edited
// prompts and regenerated replies.
func readChatGPT(b *builder, doc gjson.Result) {
	b.ID, b.Title = cmp.Or(doc.Get("conversation_id").Str, doc.Get("id").Str), doc.Get("title").Str
	nodes := map[string]chatGPTNode{}
	newest, newestTime := "", 0.0
	doc.Get("mapping").ForEach(func(id, node gjson.Result) bool {
		b.at(node)
		message := node.Get("message")
		nodes[id.Str] = chatGPTNode{node.Get("parent").Str, message, b.line}
		if t := message.Get("create_time").Num; t >= newestTime {
			newest, newestTime = id.Str, t
		}
		return true
	})

	id := doc.Get("current_node").Str
	if _, ok := nodes[id]; !ok {
		id = newest
	}

	var branch []chatGPTNode
	for node, ok := nodes[id]; ok; node, ok = nodes[id] {
		branch = append(branch, node)
		delete(nodes, id) // so that a cycle ends
		id = node.parent
	}

	for _, node := range slices.Backward(branch) {
		b.line = node.line
		readChatGPTMessage(b, node.message)
	}
}

func readChatGPTMessage(b *builder, message gjson.Result) {
	role, content := message.Get("author.role").Str, message.Get("content")
	canvas := strings.HasPrefix(message.Get("recipient").Str, "canmore.") || strings.HasPrefix(message.Get("author.name").Str, "canmore.")
	hidden := message.Get("metadata.is_visually_hidden_from_conversation").Bool() && !canvas
	if !content.Exists() || role == "system" || hidden {
		return
	}

	kind := content.Get("content_type").Str
	switch kind {
	case "text", "multimodal_text", "code", "execution_output", "system_error", "tether_quote", "tether_browsing_display":
	case "user_editable_context", "model_editable_context", "thoughts", "reasoning_recap":
		return
	default:
		b.Unknown++
		return
	}

	b.stamp(message.Get("id").Str, message.Get("create_time"))
	words := cmp.Or(textOf(content.Get("parts")), content.Get("text").Str, content.Get("result").Str)
	switch recipient := cmp.Or(message.Get("recipient").Str, "all"); {
	case role == "user":
		b.user(withAttachments(words, message.Get("metadata.attachments.#.name").Array()), false)
	case role == "tool":
		outcome := Succeeded
		canvasFailed := canvas && hasAnyPrefix(words, "Failed", "Error", `{"error"`)
		if kind == "system_error" || canvasFailed || strings.Contains(words, "Traceback (most recent call last)") {
			outcome = Failed
		}
		b.result(message.Get("author.name").Str, outcome, 0, words)
	case recipient == "canmore.create_textdoc", recipient == "canmore.update_textdoc":
		b.call(recipient, Call{Tool: recipient, Action: Edit, Path: gjson.Get(words, "name").Str, input: words})
	case recipient != "all":
		// The code ran in ChatGPT's own sandbox, so it is no command for a shell.
		b.call(recipient, Call{Tool: recipient, Purpose: shortValue(words)})
	default:
		b.Requests++
		b.assistant(words)
	}
}
