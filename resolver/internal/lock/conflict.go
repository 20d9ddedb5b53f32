package lock

import (
	"bytes"
	"errors"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// IsConflict reports whether an error of [Parse] is at a git conflict marker.
func IsConflict(err error) bool {
	line, ok := errors.AsType[*tomldoc.Error](err)
	return ok && line.Message == tomldoc.ConflictMessage
}

// A Side is one branch's part of a conflicted lock.
type Side struct {
	Skills Lock
	Sets   Sets
}

// ParseSides reads the two locks of a file that git left with conflict markers.
// Each holds what merged cleanly, and its own side of every conflict.
func ParseSides(data []byte) (ours, theirs Side, err error) {
	ourData, theirData, err := splitSides(data)
	if err != nil {
		return ours, theirs, err
	}

	if ours.Skills, ours.Sets, err = ParseWithSets(ourData); err != nil {
		return ours, theirs, err
	}
	theirs.Skills, theirs.Sets, err = ParseWithSets(theirData)
	return ours, theirs, err
}

// The marks that open each part of a conflict. Only git's diff3 styles have a base.
const (
	markOurs   = '<'
	markBase   = '|'
	markTheirs = '='
	markEnd    = '>'
)

// splitSides leaves a blank line for each line that a side lacks, so that errors name the file's own lines.
func splitSides(data []byte) (ours, theirs []byte, err error) {
	var number, openedAt, openWidth int
	part := byte(markEnd)
	for line := range bytes.Lines(data) {
		number++
		ourLine, theirLine := []byte("\n"), []byte("\n")
		mark, width := readMarker(line)

		// A base can hold the longer markers of an earlier merge.
		isMarker := width > 0 && (part == markEnd || width == openWidth)
		switch {
		case isMarker && !mayFollow(part, mark):
			return nil, nil, strayMarker(number)
		case isMarker && mark == markOurs:
			part, openedAt, openWidth = mark, number, width
		case isMarker:
			part = mark
		case part == markOurs:
			ourLine = line
		case part == markTheirs:
			theirLine = line
		case part == markEnd:
			ourLine, theirLine = line, line
		}

		ours, theirs = append(ours, ourLine...), append(theirs, theirLine...)
	}

	if part != markEnd {
		return nil, nil, strayMarker(openedAt)
	}
	return ours, theirs, nil
}

// readMarker returns a width of 0 for a line that is no marker.
func readMarker(line []byte) (mark byte, width int) {
	const shortest = 7

	width = len(line) - len(bytes.TrimLeft(line, string(line[:1])))
	if width < shortest || !bytes.ContainsAny(line[:1], "<|=>") {
		return 0, 0
	}
	return line[0], width
}

func mayFollow(part, mark byte) bool {
	switch part {
	case markOurs:
		return mark == markBase || mark == markTheirs
	case markBase:
		return mark == markTheirs
	case markTheirs:
		return mark == markEnd
	}
	return mark == markOurs
}

func strayMarker(line int) error {
	return fault.New(fault.BadLock, "%s:%d: a git conflict marker is left here, without the rest of its conflict", FileName, line).
		WithHint("delete that line, or bring the whole conflict back with: git checkout --merge -- %s\nthen run: shelf install", FileName)
}
