// Package secret finds credentials in files and text: keys by the shape that
// their issuer gives them, with gitleaks's rules, and passwords by their place.
//
// [Scan] gives what is sure enough to refuse a file for, and [Suspects] what
// merely looks like a credential. [Redact] removes both, and [Scrub] also what
// names a person. A finding says where a
// secret is, and never holds its text. Nothing is loaded before the first call,
// and a rule is compiled only once its keyword has been seen.
package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// AllowMarker on a line tells [Scan] and [Suspects] that its key is no secret.
// For a key of several lines it goes on the line above.
const AllowMarker = "shelf:allow-secret"

// A Finding is the place of a secret.
type Finding struct {
	Rule       string // such as github-pat
	Line       int
	Start, End int // in the bytes given
}

// Scan returns, in order, the keys and tokens in a file that have the shape
// that their issuer gives them, and its random-looking passwords. Placeholders
// are passed over. data may be UTF-16.
func Scan(path string, data []byte) []Finding { return scanFile(path, data, false) }

// Suspects returns what [Scan] does not: any other value that stands in a
// credential's place. Sample code is full of these, so they merit only a warning.
func Suspects(path string, data []byte) []Finding { return scanFile(path, data, true) }

// All returns everything that [Redact] would remove from a file.
func All(path string, data []byte) []Finding {
	content, width := narrow(data)
	return findingsOf(search(path, content, true), content, width)
}

func scanFile(path string, data []byte, guesses bool) []Finding {
	content, width := narrow(data)
	hits := slices.DeleteFunc(search(path, content, guesses), func(h hit) bool {
		return h.rule.guess != guesses || allowed(content, h.span)
	})
	return findingsOf(hits, content, width)
}

func findingsOf(hits []hit, content string, width int) []Finding {
	var findings []Finding
	line, counted := 1, 0
	for _, hit := range hits {
		line += strings.Count(content[counted:hit.start], "\n")
		counted = hit.start
		findings = append(findings, Finding{Rule: hit.rule.ID, Line: line, Start: hit.start * width, End: hit.end * width})
	}
	return findings
}

// Redact replaces every secret and suspect in text with [REDACTED:rule], which
// a shell reads as one word. It heeds no [AllowMarker].
func Redact(text string) string {
	var out strings.Builder
	done := 0
	for _, hit := range search("", text, true) {
		out.WriteString(text[done:hit.start] + "[REDACTED:" + hit.rule.ID + "]")
		done = hit.end
	}
	return out.String() + text[done:]
}

// narrow turns UTF-16 into one byte for each unit, so that offsets map back to
// the file, which decoding would lose. No key has a character beyond ASCII.
func narrow(data []byte) (content string, width int) {
	if len(data) < 4 {
		return string(data), 1
	}

	zeroAtOdd := data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0
	zeroAtEven := data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0
	littleEndian := zeroAtOdd || bytes.HasPrefix(data, []byte{0xFF, 0xFE})
	bigEndian := zeroAtEven || bytes.HasPrefix(data, []byte{0xFE, 0xFF})
	if !littleEndian && !bigEndian {
		return string(data), 1
	}

	low := 0 // where in a unit its low byte is
	if bigEndian {
		low = 1
	}

	units := make([]byte, len(data)/2)
	for i := range units {
		units[i] = data[2*i+low]
		if data[2*i+1-low] != 0 {
			units[i] = 0x80
		}
	}
	return string(units), 2
}

func allowed(content string, secret span) bool {
	line := lineAround(content, secret.start)
	if secret.end > line.end && line.start > 0 {
		line.start = lineAround(content, line.start-1).start
	}
	return containsAny(content[line.start:line.end], []string{AllowMarker, "gitleaks:allow"})
}

// merge sorts hits, and joins those that overlap under the surer rule.
func merge(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(a.start-b.start, strings.Compare(a.rule.ID, b.rule.ID)) })
	var merged []hit
	for _, next := range hits {
		if len(merged) == 0 || next.start >= merged[len(merged)-1].end {
			merged = append(merged, next)
			continue
		}

		last := &merged[len(merged)-1]
		last.end = max(last.end, next.end)
		if next.rule.sureness() > last.rule.sureness() {
			last.rule = next.rule
		}
	}

	return merged
}

// sureness ranks the rules that find one value: its issuer's says most about it.
func (r *rule) sureness() int {
	switch {
	case !r.guess && !r.structural:
		return 3
	case !r.guess:
		return 2
	case r.structural:
		return 1
	}
	return 0
}
