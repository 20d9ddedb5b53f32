package transcript

import (
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A lineList counts places in a file, and remembers the first few.
type lineList struct {
	count int
	first []string
	last  int
}

func (l *lineList) add(line int) {
	const maxNamed = 10

	if l.last == line {
		return
	}

	l.count, l.last = l.count+1, line
	if len(l.first) < maxNamed {
		l.first = append(l.first, strconv.Itoa(line))
	}
}

func (l *lineList) describe(what string) string {
	switch {
	case l.count == 0:
		return ""
	case l.count == 1:
		return what + " at line " + l.first[0]
	case l.count > len(l.first):
		return what + " at lines " + strings.Join(l.first, ", ") + " and " + strconv.Itoa(l.count-len(l.first)) + " more"
	}
	return what + " at lines " + strings.Join(l.first, ", ")
}

// Skipped says in a sentence what could not be read or was left out, or is empty.
func (c *Conversation) Skipped() string {
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, part)
		}
	}

	add(c.damagedAt.describe("what was cut, damaged or over 64 MiB"))
	add(c.clippedAt.describe("the middle of text over 1 MiB"))
	if c.Dropped > 0 {
		add(text.Count(c.Dropped, "event") + " past the limit on memory")
	}
	if c.mayOutgrowFiles() {
		_, overLimit := c.replayCalls()
		add(overLimit.describe("part of what was written past 1 MiB a file or 16 MiB in all"))
	}

	if len(parts) == 0 {
		return ""
	}
	return "Skipped " + strings.Join(parts, "; ") + "."
}

// mayOutgrowFiles spares most conversations a replay.
func (c *Conversation) mayOutgrowFiles() bool {
	size := 0
	for _, e := range c.Events {
		if e.Call != nil {
			size += len(e.Call.input) + len(e.Call.Command)
		}
	}
	return size > maxFile/2
}
