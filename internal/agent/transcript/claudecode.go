package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"hash/maphash"
	"strings"

	"github.com/tidwall/gjson"
)

func claudeCodeFormat() format {
	return format{
		name: agent.ClaudeCode,
		matches: func(record gjson.Result) bool {
			switch record.Get("type").Str {
			case "user", "assistant":
				return record.Get("message.content").Exists()
			case "summary":
				return record.Get("leafUuid").Exists()
			case "file-history-snapshot":
				return true
			case "":
				return false
			}
			return record.Get("sessionId").Exists()
		},
		open: func(b *builder) recordReader {
			return &claudeCode{blockReader: blockReader{b: b}, seed: maphash.MakeSeed()}
		},
	}
}

// claudeCode reads a session in file order. Walking parents back from the end
// would lose messages, since parallel calls fork the graph too.
type claudeCode struct {
	blockReader

	seed     maphash.Seed
	anchors  recent[uint64] // each record's nearest message: itself or an ancestor
	prompts  recent[int]    // the line of the prompt that hangs from a message
	requests recent[bool]
	queue    promptQueue

	command     bool // the last of Commands may yet turn out to be a skill
	commandArgs string
}

// A recent is a map that forgets its older half when it is full.
type recent[V any] struct{ young, old map[uint64]V }

func (m *recent[V]) get(key uint64) (V, bool) {
	if v, ok := m.young[key]; ok {
		return v, true
	}

	v, ok := m.old[key]
	return v, ok
}

func (m *recent[V]) set(key uint64, v V) {
	const generation = 50_000

	if m.young == nil || len(m.young) >= generation {
		m.young, m.old = map[uint64]V{}, m.young
	}
	m.young[key] = v
}

type claudeRecord struct {
	kind, uuid, parent, session, dir, request, title, source string

	time, message, attachment, origin, details gjson.Result
	meta, generated, sidechain, fromTool       bool
}

func parseClaudeRecord(record gjson.Result) claudeRecord {
	var r claudeRecord
	record.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			r.kind = value.Str
		case "uuid":
			r.uuid = value.Str
		case "parentUuid":
			r.parent = value.Str
		case "sessionId":
			r.session = value.Str
		case "cwd":
			r.dir = value.Str
		case "requestId":
			r.request = value.Str
		case "summary", "customTitle", "aiTitle":
			r.title = value.Str
		case "timestamp":
			r.time = value
		case "message":
			r.message = value
		case "attachment":
			r.attachment = value
		case "origin":
			r.origin = value
		case "promptSource":
			r.source = value.Str
		case "toolUseResult":
			r.details = value
		case "isMeta":
			r.meta = value.Bool()
		case "isCompactSummary", "isApiErrorMessage":
			r.generated = r.generated || value.Bool()
		case "isSidechain":
			r.sidechain = value.Bool()
		case "sourceToolUseID":
			r.fromTool = value.Str != ""
		}
		return true
	})

	return r
}

func (c *claudeCode) record(record gjson.Result) bool {
	r, b := parseClaudeRecord(record), c.b
	parent, repeated := c.link(r)
	if repeated {
		return true
	}
	if r.session != "" && r.session != b.ID {
		b.ID = clip(r.session, maxName) // a resumed file may open with the old id
	}
	if b.Dir == "" {
		b.Dir = clip(r.dir, maxName)
	}
	if r.dir != "" && r.dir != b.dir {
		b.dir = clip(r.dir, maxName)
	}

	b.stamp(r.uuid, r.time)
	c.delegated, c.details = r.sidechain, r.details
	switch r.kind {
	case "user":
		c.addAbsorbed()
		c.userRecord(r, parent)
	case "assistant":
		c.addDequeued()
		c.assistantRecord(r)
	case "attachment":
		switch r.attachment.Get("type").Str {
		case "queued_command":
			c.queuedCommand(r.attachment)
		case "skill_listing":
			c.skillListing(r.attachment)
		}
	case "queue-operation":
		c.queueOperation(record)
	case "summary", "custom-title", "ai-title":
		if b.Title == "" || r.kind == "custom-title" {
			b.Title = clip(r.title, maxName)
		}
	case "progress", "system", "file-history-snapshot", "permission-mode", "last-prompt",
		"pr-link", "agent-name", "call-started", "api-request-blob":
	default:
		return false
	}

	return true
}

// link indexes r, and returns the message that it hangs from, or 0.
func (c *claudeCode) link(r claudeRecord) (parent uint64, repeated bool) {
	if r.uuid == "" {
		return 0, false
	}

	self := maphash.String(c.seed, r.uuid)
	if _, ok := c.anchors.get(self); ok {
		return 0, true
	}

	parent, _ = c.anchors.get(maphash.String(c.seed, r.parent))
	if r.kind == "user" || r.kind == "assistant" {
		c.anchors.set(self, self)
	} else {
		c.anchors.set(self, parent)
	}
	return parent, false
}

func (c *claudeCode) assistantRecord(r claudeRecord) {
	if r.generated {
		return
	}

	c.command = false

	// One reply spans a line for each of its blocks.
	id := r.message.Get("id").Str + r.request
	key := maphash.String(c.seed, id)
	if _, seen := c.requests.get(key); !seen || id == "" {
		c.requests.set(key, true)
		c.b.Requests++
	}

	c.assistant(r.message.Get("content"))
}

func (c *claudeCode) userRecord(r claudeRecord, parent uint64) {
	if r.generated {
		return
	}

	b := c.b
	s := strings.TrimSpace(c.results(r.message.Get("content")))
	repeats := s != "" && c.queue.row(s)
	byPerson := !repeats && !fromMachine(r.origin, r.source)

	switch {
	case r.meta:
		if c.command && !r.fromTool {
			c.expansion(s)
		}
	case hasAnyPrefix(s, "<command-name>", "<command-message>", "<command-args>"):
		n := len(b.Commands)
		b.Commands = b.appendUse(b.Commands, Use{Skill: strings.TrimPrefix(between(s, "command-name"), "/"), ByUser: !r.sidechain})
		c.command, c.commandArgs = len(b.Commands) > n, clip(between(s, "command-args"), maxWords)
	case byPerson && c.typed(s):
		c.command = false
		c.rewind(parent)
	case s != "" && r.uuid != "":
		c.anchors.set(maphash.String(c.seed, r.uuid), parent) // injected text is no message
	}
}

// expansion takes the text that the last slash command stood for. Only then is
// it known that the command's arguments were a request, and not a setting.
func (c *claudeCode) expansion(s string) {
	if strings.HasPrefix(s, "<") || strings.HasPrefix(s, "Caveat:") {
		return
	}

	b, last := c.b, len(c.b.Commands)-1
	use := b.Commands[last]
	c.command = false
	if strings.HasPrefix(s, "Base directory for this skill:") && len(b.Uses) < maxUses {
		b.Commands, b.Uses = b.Commands[:last], append(b.Uses, use)
	}

	b.line, b.id, b.time = use.Line, use.ID, use.Time
	c.typed(c.commandArgs)
}

// rewind withdraws an earlier prompt that hangs from the same message as the one
// just added, and all that came of it.
func (c *claudeCode) rewind(parent uint64) {
	if parent == 0 {
		return
	}

	b := c.b
	if line, ok := c.prompts.get(parent); ok && len(b.Events) > 0 {
		prompt := b.Events[len(b.Events)-1]
		b.withdraw(line)
		b.add(prompt)
	}

	c.prompts.set(parent, b.line)
}
