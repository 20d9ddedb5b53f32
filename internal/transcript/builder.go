package transcript

import (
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

	calls map[string]*Call // by the producer's id, until they have a result
	kept  int              // bytes in Events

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

// user adds the person's words, unless they are blank.
func (b *builder) user(words string, interrupts bool) {
	if words = strings.TrimSpace(words); words != "" {
		b.add(Event{Kind: User, Text: clip(words, maxWords), Interrupts: interrupts})
	}
}

// assistant adds the agent's prose, unless it is blank.
func (b *builder) assistant(prose string) {
	if prose = strings.TrimSpace(prose); prose != "" {
		b.add(Event{Kind: Assistant, Text: clip(prose, maxWords)})
	}
}

// call adds a call, whose result may follow under the same id.
func (b *builder) call(id string, c Call) *Call {
	c.Tool, c.Path, c.Purpose = clip(c.Tool, maxName), clip(c.Path, maxName), clip(c.Purpose, maxName)
	c.Command, c.Written, c.Output = clip(c.Command, maxCommand), start(c.Written, maxWritten), clip(c.Output, maxOutput)
	if len(b.calls) >= maxWaiting {
		clear(b.calls)
	}
	b.calls[start(id, maxName)] = &c
	b.add(Event{Kind: Tool, Call: &c})
	return &c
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
	if u.ID = clip(u.ID, maxSkillName); u.ID == "" {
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
	if b.kept += weight(e); b.kept > maxKept {
		b.kept = shrink(b.Conversation, maxKept*3/4)
	}
}
