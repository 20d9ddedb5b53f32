package transcript

import (
	"github.com/shelf-skills/shelf/internal/agent/replay"

	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// Bounds on what is kept, in bytes unless they count things.
const (
	maxSkillName = 256
	maxName      = 1 << 10
	maxPurpose   = 300
	maxOutput    = 2 << 10
	maxCommand   = 1 << 20
	maxWords     = 1 << 20

	maxFile  = replay.MaxFile
	maxInput = 4 << 20 // of one call that changes files
	maxShown = 8 << 20 // files' texts from results; the oldest give way

	maxKept       = 32 << 20 // events of one conversation
	maxExportKept = 64 << 20 // events of all in one input
	minShare      = 1 << 10
	eventOverhead = 256

	maxUses    = 50_000
	maxWaiting = 1000 // calls without a result
)

// Gap stands where the middle of a long text was left out.
const Gap = replay.Gap

// clip copies s as valid UTF-8, keeping only its start and end if it is over limit.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return start(s, limit)
	}

	half := (limit - len(Gap)) / 2
	return start(s, half) + Gap + strings.ToValidUTF8(text.Tail(s, half), "?")
}

// start copies up to limit bytes of s as valid UTF-8.
func start(s string, limit int) string {
	s = text.Head(s, limit)
	if utf8.ValidString(s) {
		return strings.Clone(s)
	}
	return strings.ToValidUTF8(s, "?")
}

func weight(e Event) int {
	n := eventOverhead + len(e.ID) + len(e.Text)
	if c := e.Call; c != nil {
		n += len(c.Tool) + len(c.Command) + len(c.Purpose) + len(c.Path) + len(c.input) + len(c.Output)
	}
	return n
}

// shrink drops the oldest events until c fits in limit, and returns its size.
// The person's words go only when they fill over half of it, and the first of
// them, which states the goal, never does.
func shrink(c *Conversation, limit int) int {
	size, words := 0, 0
	for _, e := range c.Events {
		size += weight(e)
		if e.Kind == User {
			words += weight(e)
		}
	}

	if size <= limit {
		return size
	}

	before, seenGoal := len(c.Events), false
	c.Events = slices.DeleteFunc(c.Events, func(e Event) bool {
		switch {
		case size <= limit:
			return false
		case e.Kind != User:
			if size-words <= limit/2 && words > limit/2 {
				return false
			}
		case !seenGoal || words <= limit/2:
			seenGoal = true
			return false
		default:
			words -= weight(e)
		}

		size -= weight(e)
		return true
	})

	c.Dropped += before - len(c.Events)
	if len(c.Events) < cap(c.Events)/4 {
		c.Events = slices.Clone(c.Events)
	}
	return size
}
