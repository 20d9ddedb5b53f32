package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A promptQueue follows what was typed while Claude Code worked. One prompt may
// be stored as queue rows, as an attachment, as a normal row, or as all three.
type promptQueue struct {
	waiting  []queuedPrompt
	absorbed []queuedPrompt // handed to the model; an attachment may yet say who sent them
	dequeued int            // taken for the next turn, whose row has not come
	added    []queuedPrompt // since the last new turn
}

type queuedPrompt struct {
	text   string
	line   int
	time   time.Time
	stored storage
}

// A storage is a set of the ways in which a prompt was stored.
type storage int

const (
	asQueueRow storage = 1 << iota
	asAttachment
	asRow
)

const maxQueued = 64

func pushPrompt(list []queuedPrompt, p queuedPrompt) []queuedPrompt {
	if len(list) >= maxQueued {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, p)
}

// take removes the waiting prompt with this text, or the oldest if there is no text.
func (q *promptQueue) take(text string) string {
	i := slices.IndexFunc(q.waiting, func(p queuedPrompt) bool { return text == "" || p.text == text })
	if i >= 0 {
		text = q.waiting[i].text
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return text
}

// isCopy reports whether the prompt was already added from another kind of record.
func (q *promptQueue) isCopy(text string, way storage) bool {
	i := slices.IndexFunc(q.added, func(p queuedPrompt) bool { return p.text == text && p.stored&way == 0 })
	if i >= 0 {
		q.added[i].stored |= way
	}
	return i >= 0
}

func (c *claudeCode) queueOperation(record gjson.Result) {
	q := &c.queue
	p := queuedPrompt{text: strings.TrimSpace(textOf(record.Get("content"))), line: c.b.line, time: c.b.time}

	switch record.Get("operation").Str {
	case "enqueue":
		q.waiting = pushPrompt(q.waiting, p)
	case "dequeue":
		q.dequeued++
	case "remove":
		// Older versions give no reason when the model takes a prompt.
		reason := record.Get("reason").Str
		p.text = q.take(p.text)
		if reason == "" || hasAnyPrefix(reason, "absorbed", "delivered") {
			q.absorbed = pushPrompt(q.absorbed, p)
		}
	case "popAll": // back into the editor
		q.waiting = nil
	case "popOne":
		q.take(p.text)
	}
}

func (c *claudeCode) queuedCommand(attachment gjson.Result) {
	q := &c.queue
	text := strings.TrimSpace(textOf(attachment.Get("prompt")))
	mode := attachment.Get("commandMode").Str
	machine := fromMachine(attachment.Get("origin"), "") || attachment.Get("isMeta").Bool() || (mode != "" && mode != "prompt")
	if machine {
		q.added = pushPrompt(q.added, queuedPrompt{text: text, stored: asAttachment})
		return
	}

	c.addAbsorbed()
	c.addQueued(text, asAttachment)
}

func (c *claudeCode) addQueued(text string, way storage) {
	if c.queue.isCopy(text, way) {
		return
	}

	c.queue.added = pushPrompt(c.queue.added, queuedPrompt{text: text, stored: way})
	c.typed(text)
}

// addAbsorbed adds the prompts that the model took during its turn.
func (c *claudeCode) addAbsorbed() {
	b := c.b
	line, id, when := b.line, b.id, b.time
	for _, p := range c.queue.absorbed {
		b.line, b.id, b.time = p.line, "", p.time
		c.addQueued(p.text, asQueueRow)
	}

	b.line, b.id, b.time = line, id, when
	c.queue.absorbed = nil
}

// addDequeued adds the prompts that started a turn but got no row of their own.
func (c *claudeCode) addDequeued() {
	q := &c.queue
	for ; q.dequeued > 0 && len(q.waiting) > 0; q.dequeued-- {
		q.absorbed = append(q.absorbed, q.waiting[0])
		q.waiting = q.waiting[1:]
	}

	q.dequeued = 0
	c.addAbsorbed()
}

// row takes the text of a normal row, and reports whether it repeats a prompt.
func (q *promptQueue) row(text string) (repeats bool) {
	before := len(q.waiting)
	q.take(text)
	wasWaiting := len(q.waiting) < before
	if q.dequeued > 0 {
		// A row may join several prompts, or reword a command.
		rest := q.dequeued - (before - len(q.waiting))
		q.waiting = q.waiting[min(rest, len(q.waiting)):]
	} else if q.isCopy(text, asRow) {
		return true
	}

	if TypedPrompt(text) != "" && !strings.HasPrefix(text, interruptMark) {
		q.added = nil
	}
	if wasWaiting && q.dequeued == 0 {
		q.added = pushPrompt(q.added, queuedPrompt{text: text, stored: asRow})
	}

	q.dequeued = 0
	return false
}

// finish adds what was typed and never taken back, where it was typed.
func (c *claudeCode) finish() {
	c.addDequeued()

	b := c.b
	for _, p := range c.queue.waiting {
		words := TypedPrompt(p.text)
		said := slices.ContainsFunc(b.Events, func(e Event) bool {
			return e.Kind == User && e.Line > p.line && strings.Contains(e.Text, words)
		})
		if words == "" || said || c.delegated || hasAnyPrefix(words, "/", "!") || c.queue.isCopy(p.text, asQueueRow) {
			continue
		}

		at := len(b.Events)
		for at > 0 && b.Events[at-1].Line > p.line {
			at--
		}

		b.line = p.line
		b.Events = slices.Insert(b.Events, at, Event{Kind: User, Line: p.line, Time: p.time, Text: b.clipText(words)})
	}
}
