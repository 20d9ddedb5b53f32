package linediff

import "bytes"

// OurLabel names the user's side of a conflict in a merged skill.
const OurLabel = "your edits"

// Unresolved returns the line of the first conflict that a merge marked with
// [OurLabel], or 0. Other markers may be a skill's own examples.
func Unresolved(data []byte) int {
	const marker = "<<<<<<< " + OurLabel

	number := 0
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		number++
		if line[0] == '<' && string(bytes.TrimRight(line, "\r\n")) == marker {
			return number
		}
	}
	return 0
}
