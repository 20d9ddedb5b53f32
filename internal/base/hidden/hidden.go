// Package hidden finds characters that a model reads and a person does not see.
//
// [Find] lists them all, for an author. [Concealed] lists those that can carry
// instructions or disguise the text, for which a skill is refused. Emoji, and
// the joiners and direction marks that scripts need, are not hidden text.
package hidden

import (
	"bytes"
	"encoding/binary"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Finding is one line, or one file name, with hidden characters.
type Finding struct {
	File     string // with its own hidden characters spelled out
	Line     int    // 0 for the file's name
	Conceals bool   // it is more than what pasting leaves behind
	Message  string // spells the characters out
}

// Find checks the name and the content of a file, which may be UTF-16.
func Find(name string, data []byte) []Finding {
	var findings []Finding
	file := name

	if line := scanLine(name); len(line.hidden) > 0 {
		file = line.marked(0, len(line.runes))
		findings = append(findings, Finding{file, 0, line.conceals(), "its name has " + line.describe()})
	}

	data = asUTF8(data)
	onlyTags := isBinary(name, data)
	if onlyTags && !hasTagRun(data) {
		return findings
	}

	number := 0
	for content := range bytes.Lines(data) {
		number++
		if onlyTags && !hasTagRun(content) {
			continue
		}

		line := scanLine(string(content))
		if onlyTags {
			line.keepTags()
		}
		if len(line.hidden) > 0 {
			findings = append(findings, Finding{file, number, line.conceals(), line.describe()})
		}
	}

	return findings
}

// Concealed returns the findings that conceal something. It is quick where there are none.
func Concealed(name string, data []byte) []Finding {
	content := asUTF8(data)
	suspect := mayConceal([]byte(name))
	if isBinary(name, content) {
		suspect = suspect || hasTagRun(content)
	} else {
		suspect = suspect || mayConceal(content)
	}

	if !suspect {
		return nil
	}

	var concealed []Finding
	for _, finding := range Find(name, data) {
		if finding.Conceals {
			concealed = append(concealed, finding)
		}
	}
	return concealed
}

// Strip removes the hidden characters from text.
func Strip(s string) string {
	if !strings.ContainsFunc(s, isInvisible) {
		return s
	}

	var out strings.Builder
	for content := range strings.Lines(s) {
		hidden := scanLine(content).hidden
		for i, r := range []rune(content) {
			if len(hidden) > 0 && hidden[0] == i {
				hidden = hidden[1:]
				continue
			}
			out.WriteRune(r)
		}
	}

	return out.String()
}

// asUTF8 is [text.Decode] without a copy where there is no byte order mark.
func asUTF8(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xEF {
		return data
	}
	return []byte(text.Decode(data))
}

// isBinary is never true of prose, which an agent reads whatever stray bytes it has.
func isBinary(name string, data []byte) bool {
	const sample = 8 << 10

	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".mdx", ".markdown", ".txt":
		return false
	}

	head := data[:min(len(data), sample)]
	return bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("%PDF-"))
}

// hasTagRun looks for more tag characters in a row than chance puts in a binary file.
func hasTagRun(data []byte) bool {
	const enough = 4

	for {
		start := bytes.Index(data, []byte("\xF3\xA0"))
		if start < 0 {
			return false
		}

		data = data[start:]

		for count := 1; ; count++ {
			r, size := utf8.DecodeRune(data)
			data = data[size:]
			if !isTag(r) {
				break
			}
			if count == enough {
				return true
			}
		}
	}
}

// mayConceal is true of all text that conceals something, and of little else.
func mayConceal(data []byte) bool {
	const highBits = 0x8080808080808080

	count, last := 0, 0 // the invisible characters on a line, and where the latest is
	for i := 0; i < len(data); {
		if i+8 <= len(data) && binary.LittleEndian.Uint64(data[i:])&highBits == 0 {
			i += 8
			continue
		}

		r, size := utf8.DecodeRune(data[i:])
		i += size
		if r < utf8.RuneSelf || !isInvisible(r) {
			continue
		}

		if bytes.IndexByte(data[last:i], '\n') >= 0 {
			count = 0
		}

		count, last = count+1, i
		if concealsAlone(r) || count >= enoughForAMessage {
			return true
		}
	}

	return false
}
