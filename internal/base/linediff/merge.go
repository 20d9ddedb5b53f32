package linediff

import (
	"slices"
	"strings"
)

// A side is one of the two changed texts, read from top to bottom.
type side struct {
	keys  []string // its lines, with LF endings
	hunks []hunk   // those not yet taken
	shift int      // its line number less the base's, past the hunks taken
}

func newSide(base []string, text string) *side {
	s := &side{keys: keys(text)}
	s.hunks = compare(base, s.keys)
	return s
}

func keys(text string) []string { return split(strings.ReplaceAll(text, "\r\n", "\n")) }

// take passes the hunks that start by end, and returns where they stop.
func (s *side) take(end int) int {
	for ; len(s.hunks) > 0 && s.hunks[0].Start <= end; s.hunks = s.hunks[1:] {
		end, s.shift = max(end, s.hunks[0].End), s.hunks[0].ReplEnd-s.hunks[0].End
	}
	return end
}

// Merge applies to theirs what ours changed of base. Changes that overlap or
// touch are a conflict, written between git's markers with these labels. Line
// endings are no change: the result has those of theirs.
func Merge(base, ours, theirs, ourLabel, theirLabel string) (merged string, conflicts int) {
	baseKeys, theirLines := keys(base), split(theirs)
	us, them := newSide(baseKeys, ours), newSide(baseKeys, theirs)
	ending := "\n"
	if 2*strings.Count(theirs, "\r\n") > strings.Count(theirs, "\n") {
		ending = "\r\n"
	}

	var out strings.Builder
	copied := 0
	copyTheirs := func(upTo int) {
		for ; copied < upTo; copied++ {
			out.WriteString(theirLines[copied])
		}
	}

	write := func(lines ...string) {
		for _, line := range lines {
			out.WriteString(strings.Replace(line, "\n", ending, 1))
		}
	}

	marker := func(line string) {
		if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
			write("\n")
		}
		write(line + "\n")
	}

	for len(us.hunks) > 0 {
		start := us.hunks[0].Start
		if len(them.hunks) > 0 {
			start = min(start, them.hunks[0].Start)
		}

		ourStart, theirStart, end := start+us.shift, start+them.shift, start
		ourHunks, theirHunks := len(us.hunks), len(them.hunks)
		for before := -1; before != end; {
			before, end = end, them.take(us.take(end))
		}

		mine, other := us.keys[ourStart:end+us.shift], them.keys[theirStart:end+them.shift]
		if len(us.hunks) == ourHunks || slices.Equal(mine, other) {
			continue
		}

		if len(them.hunks) == theirHunks {
			copyTheirs(theirStart)
			write(mine...)
			copied += len(other)
			continue
		}

		for len(mine) > 0 && len(other) > 0 && mine[0] == other[0] {
			mine, other, theirStart = mine[1:], other[1:], theirStart+1
		}

		for len(mine) > 0 && len(other) > 0 && mine[len(mine)-1] == other[len(other)-1] {
			mine, other = mine[:len(mine)-1], other[:len(other)-1]
		}

		conflicts++
		copyTheirs(theirStart)
		marker("<<<<<<< " + ourLabel)
		write(mine...)
		marker("=======")
		copyTheirs(theirStart + len(other))
		marker(">>>>>>> " + theirLabel)
	}

	copyTheirs(len(theirLines))
	return out.String(), conflicts
}
