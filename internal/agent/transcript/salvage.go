package transcript

import (
	"bufio"
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// skipPadding discards the NUL bytes that a crash left at the start of a file.
func skipPadding(in *bufio.Reader) (padded bool) {
	for {
		head, _ := in.Peek(readBuffer) // the next read reports any error
		n := len(head) - len(bytes.TrimLeft(head, "\x00"))
		if n == 0 {
			return padded
		}

		_, _ = in.Discard(n) // it is all buffered
		padded = true
	}
}

// salvage finds the whole records in a line that is not one, and reports whether
// anything else was there.
func salvage(line string) (records []string, lost bool) {
	lost = strings.Contains(line, "\x00")
	budget := 32 * len(line) // nested objects are scanned again

	for piece := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == 0 }) {
		for at := 0; budget > 0; {
			skip := strings.Index(piece[at:], `{"`)
			if skip < 0 {
				lost = lost || strings.Trim(piece[at:], jsonSpace) != ""
				break
			}

			lost = lost || strings.Trim(piece[at:at+skip], jsonSpace) != ""
			at += skip

			n, closed := objectLength(piece[at:])
			budget -= n
			if closed && standsAlone(piece[:at], piece[at:at+n], piece[at+n:]) {
				records = append(records, piece[at:at+n])
				at += n
			} else {
				lost = true
				at++
			}
		}
	}

	return records, lost || budget <= 0
}

// standsAlone tells a record from an object inside one that was cut.
func standsAlone(before, object, after string) bool {
	nested := strings.HasSuffix(before, `"message":`) && after == "" && !gjson.Get(object, "sessionId").Exists()
	if nested || hasAnyPrefix(strings.TrimLeft(after, jsonSpace), ",", "]", "}") || !gjson.Valid(object) {
		return false
	}

	record := gjson.Parse(object)
	geminiEntry := (record.Get("id").Exists() && record.Get("timestamp").Exists()) || hasAnyPrefix(object, `{"$`)
	return geminiEntry || slices.ContainsFunc(formats(), func(f format) bool { return f.matches(record) })
}

// closeDocument makes valid JSON of a conversation that was cut short, by ending
// it after its last whole message. It gives "" if there is none.
func closeDocument(raw string) string {
	raw, _, _ = strings.Cut(raw, "\x00")

	var closers []byte
	end, ending := 0, ""
	for i := 0; i >= 0 && i < len(raw) && len(closers) <= maxDepth; i++ {
		switch raw[i] {
		case '"':
			i = closingQuote(raw, i)
			if i < 0 {
				i = len(raw)
			}
		case '{':
			closers = append(closers, '}')
		case '[':
			closers = append(closers, ']')
		case '}', ']':
			if len(closers) <= 1 {
				return ""
			}
			closers = closers[:len(closers)-1]
			if len(closers) == 1 {
				end, ending = i+1, "}"
			} else if len(closers) == 2 {
				end, ending = i+1, string(closers[1])+"}"
			}
		}
	}

	closed := raw[:end] + ending
	if !gjson.Valid(closed) || !isDocument(gjson.Parse(closed)) {
		return ""
	}
	return closed
}

func isDocument(doc gjson.Result) bool {
	gemini := geminiFormat().matches(doc) && doc.Get("messages").IsArray()
	return gemini || slices.ContainsFunc(formats(), func(f format) bool { return f.document != nil && f.matches(doc) })
}

// withoutPadding mends a document that has NUL bytes in it. If they took the
// place of some of its structure, only what comes before them is kept.
func withoutPadding(raw string) string {
	joined := strings.ReplaceAll(raw, "\x00", "")
	if whole(joined) && gjson.Valid(joined) {
		return joined
	}
	return closeDocument(raw)
}
