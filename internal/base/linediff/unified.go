package linediff

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"strings"
)

const contextLines = 3

// Unified is the unified diff of two texts, or "" if they are equal. The names
// head it, such as a/SKILL.md and b/SKILL.md, or /dev/null for a missing side.
func Unified(oldName, newName, oldText, newText string) string {
	if oldText == newText {
		return ""
	}

	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", heading(oldName), heading(newName))
	write := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}

	a, b := split(oldText), split(newText)
	for hunks := compare(a, b); len(hunks) > 0; {
		n := 1
		for n < len(hunks) && hunks[n].Start-hunks[n-1].End <= 2*contextLines {
			n++
		}

		first, last := hunks[0], hunks[n-1]
		above, below := min(contextLines, first.Start), min(contextLines, len(a)-last.End)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(first.Start-above, last.End+below), span(first.ReplStart-above, last.ReplEnd+below))
		at := first.Start - above
		for _, h := range hunks[:n] {
			write(" ", a[at:h.Start])
			write("-", a[h.Start:h.End])
			write("+", b[h.ReplStart:h.ReplEnd])
			at = h.End
		}

		write(" ", a[at:at+below])
		hunks = hunks[n:]
	}

	return out.String()
}

func span(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// heading ends a name that has spaces with a tab, as patch needs.
func heading(name string) string {
	name = quote(name)
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func quote(name string) string {
	var quoted strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c == 0x7f || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}

	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// A File is one side of a [Patch].
type File struct {
	Exec bool
	Data []byte
}

func (f *File) mode() string {
	if f.Exec {
		return "100755"
	}
	return "100644"
}

// gitID is what git checks a binary patch against.
func (f *File) gitID() (id [sha1.Size]byte) {
	if f == nil {
		return id
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(f.Data)), f.Data...))
}

// Patch is one file's change in git's format, with its mode and any binary
// content. One side may be nil, for a file that is added or deleted.
func Patch(path string, before, after *File) string {
	oldName, newName := "a/"+path, "b/"+path
	head := "diff --git " + quote(oldName) + " " + quote(newName) + "\n"
	var oldData, newData []byte
	switch {
	case before == nil:
		head += "new file mode " + after.mode() + "\n"
		oldName, newData = "/dev/null", after.Data
	case after == nil:
		head += "deleted file mode " + before.mode() + "\n"
		newName, oldData = "/dev/null", before.Data
	default:
		if before.Exec != after.Exec {
			head += "old mode " + before.mode() + "\nnew mode " + after.mode() + "\n"
		}
		oldData, newData = before.Data, after.Data
	}

	if (IsText(oldData) && IsText(newData)) || bytes.Equal(oldData, newData) {
		return head + Unified(oldName, newName, string(oldData), string(newData))
	}
	return head + fmt.Sprintf("index %x..%x\nGIT binary patch\n", before.gitID(), after.gitID()) + literal(newData) + literal(oldData)
}

// literal is data deflated, in lines of git's base 85 that each start with their length.
func literal(data []byte) string {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	deflate := zlib.NewWriter(&packed)
	_, _ = deflate.Write(data) // a buffer takes everything
	_ = deflate.Close()
	out := fmt.Appendf(nil, "literal %d\n", len(data))
	for packed.Len() > 0 {
		line := packed.Next(len(lengths))
		out = append(out, lengths[len(line)-1])
		for ; len(line) > 0; line = line[min(4, len(line)):] {
			var word [4]byte
			copy(word[:], line)
			group := []byte("!!!!!")
			if word != [4]byte{} { // which ascii85 would shorten
				ascii85.Encode(group, word[:])
			}

			for _, c := range group {
				out = append(out, digits[c-'!'])
			}
		}

		out = append(out, '\n')
	}

	return string(out) + "\n"
}
