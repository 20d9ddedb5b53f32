package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent"

	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A builder fills in a conversation within the bounds. Its methods copy and clip
// what they are given, since a substring would hold on to its whole record.
type builder struct {
	*Conversation

	// These are stamped on each event and use that is added.
	line int
	id   string
	time time.Time

	calls     map[string]*Call // by the producer's id, until they have a result
	shown     []*Call          // those that hold a file's text, oldest first
	shownSize int
	dir       string // the agent's folder now
	kept      int    // bytes in Events

	raw                string // the current record
	offset, offsetLine int    // the last place in raw whose line is known
}

func newBuilder(format string) *builder {
	return &builder{Conversation: &Conversation{Format: format}, calls: map[string]*Call{}}
}

// begin moves to a record that starts on line.
func (b *builder) begin(raw string, line int) {
	b.raw, b.offset, b.offsetLine = raw, 0, line
	b.line, b.id, b.time = line, "", time.Time{}
}

// at moves to the line of a value inside the current record. Visit values in the
// order of the file, or the counting is not linear.
func (b *builder) at(value gjson.Result) {
	to := min(value.Index, len(b.raw))
	if to >= b.offset {
		b.offsetLine += strings.Count(b.raw[b.offset:to], "\n")
	} else {
		b.offsetLine -= strings.Count(b.raw[to:b.offset], "\n")
	}
	b.offset, b.line = to, b.offsetLine
}

// stamp sets the id and the time (RFC 3339, or Unix seconds or milliseconds) of
// what is added next.
func (b *builder) stamp(id string, when gjson.Result) {
	const firstMillis, lastMillis = 1e11, 1e14

	b.id, b.time = clip(id, maxName), time.Time{}
	switch n := when.Num; {
	case when.Type == gjson.String:
		b.time, _ = time.Parse(time.RFC3339, when.Str)
	case n > 0 && n < firstMillis:
		b.time = time.UnixMilli(int64(n * 1000)).UTC()
	case n > 0 && n < lastMillis:
		b.time = time.UnixMilli(int64(n)).UTC()
	}
}

// clipText copies a turn, and notes it if it is over the limit.
func (b *builder) clipText(s string) string {
	if len(s) > maxWords {
		b.clippedAt.add(b.line)
	}
	return clip(s, maxWords)
}

// user adds the person's words, unless they are blank.
func (b *builder) user(words string, interrupts bool) {
	words = strings.TrimSpace(words)
	if words != "" {
		b.add(Event{Kind: User, Text: b.clipText(words), Interrupts: interrupts})
	}
}

// assistant adds the agent's prose, unless it is blank.
func (b *builder) assistant(prose string) {
	prose = strings.TrimSpace(prose)
	if prose != "" {
		b.add(Event{Kind: Assistant, Text: b.clipText(prose)})
	}
}

// call adds a call, whose result may follow under the same id.
func (b *builder) call(id string, c Call) *Call {
	c.Tool, c.Path, c.Purpose = clip(c.Tool, maxName), clip(c.Path, maxName), clip(c.Purpose, maxName)
	if len(c.Command) > maxCommand || len(c.input) > maxInput {
		b.clippedAt.add(b.line)
	}
	if len(c.input) > maxInput {
		c.input = ""
	}

	c.Command, c.input, c.Output = clip(c.Command, maxCommand), start(c.input, maxInput), clip(c.Output, maxOutput)
	c.dir = cmp.Or(start(c.dir, maxName), b.dir)

	if len(b.calls) >= maxWaiting {
		clear(b.calls)
	}

	b.calls[start(id, maxName)] = &c

	if asksPerson(c.Tool) && c.input != "" {
		b.aside(questionsOf(c.input))
		return &c
	}

	if presentsPlan(c.Tool) {
		b.aside(c.input)
		c.input = ""
	}

	b.add(Event{Kind: Tool, Call: &c})
	return &c
}

// aside adds prose that the agent showed through a tool. It has an id of its
// own, so that a rewritten message does not replace it.
func (b *builder) aside(prose string) {
	id := b.id
	if id != "" {
		b.id += "/shown"
	}

	b.assistant(prose)
	b.id = id
}

// keepShown keeps what a call's result shows of a file.
func (b *builder) keepShown(c *Call, shown string) {
	if shown == "" || len(shown) > maxInput || c.shown != "" {
		return
	}

	c.shown = strings.Clone(shown)
	b.shown, b.shownSize = append(b.shown, c), b.shownSize+len(shown)

	for b.shownSize > maxShown {
		b.shownSize -= len(b.shown[0].shown)
		b.shown[0].shown, b.shown = "", b.shown[1:]
	}
}

// result ends the call that has this id, and returns it, or nil if none waits.
func (b *builder) result(id string, outcome Outcome, exitCode int, output string) *Call {
	c := b.calls[id]
	if c != nil {
		delete(b.calls, id)
		b.settle(c, outcome, exitCode, output)
	}
	return c
}

// settle records how a call ended.
func (b *builder) settle(c *Call, outcome Outcome, exitCode int, output string) {
	c.Outcome, c.ExitCode, c.Output, c.OutputLine = outcome, exitCode, clip(output, maxOutput), b.line
	b.kept += len(c.Output)
	if outcome != Succeeded {
		return
	}

	switch {
	case asksPerson(c.Tool):
		b.user(answersOf(c.input, output), false)
		c.input = "" // a log may repeat the result
	case c.Tool == "Read", c.Tool == "read", c.Tool == "read_file" && b.Format == agent.Gemini && !c.partial:
		b.keepShown(c, output)
	case b.Format == agent.Codex && hasAnyPrefix(c.Command, "cat ", "sed -n "): // it has no tool for reading
		b.keepShown(c, output)
	}
}

// use adds an invocation of a skill.
func (b *builder) use(u Use) { b.Uses = b.appendUse(b.Uses, u) }

func (b *builder) appendUse(uses []Use, u Use) []Use {
	if u.Skill == "" {
		return uses
	}

	if len(uses) >= maxUses {
		b.Dropped++
		return uses
	}

	u.Skill, u.Line, u.Time = clip(u.Skill, maxSkillName), b.line, b.time
	u.ID = clip(u.ID, maxSkillName)
	if u.ID == "" {
		u.ID = b.id
	}
	return append(uses, u)
}

// withdraw removes the events from line on, which the person took back. Uses
// stay, since they did happen.
func (b *builder) withdraw(line int) {
	n := len(b.Events)
	for ; n > 0 && b.Events[n-1].Line >= line; n-- {
		b.kept -= weight(b.Events[n-1])
	}
	b.Events = slices.Delete(b.Events, n, len(b.Events))
}

// add may drop earlier events, so an index into Events does not last.
func (b *builder) add(e Event) {
	e.ID, e.Line, e.Time = b.id, b.line, b.time
	b.Events = append(b.Events, e)
	b.kept += weight(e)
	if b.kept > maxKept {
		b.kept = shrink(b.Conversation, maxKept*3/4)
	}
}
