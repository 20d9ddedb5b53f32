package page

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/linediff"
)

const maxDiffBytes = 8 << 20

// A File is one side of a comparison.
type File struct {
	Path string
	Exec bool
	Data []byte
}

// A Change is how one file differs between two versions.
type Change struct {
	Path           string
	Kind           string // added, removed or changed
	Notes          []string
	Added, Removed int
	Lines          []Line
}

// Diff compares two texts of one file.
func Diff(name, before, after string) Change {
	changes := Compare([]File{{Path: name, Data: []byte(before)}}, []File{{Path: name, Data: []byte(after)}})
	if len(changes) == 0 {
		return Change{Path: name, Kind: "unchanged"}
	}
	return changes[0]
}

// Patch reads the unified diff of one file.
func Patch(name, unified string) Change {
	c := Change{Path: name, Kind: "changed"}
	c.number(unified)
	return c
}

// Compare lists every file that differs, with as many lines as a page holds.
func Compare(before, after []File) []Change {
	sides := map[string][2]*File{}
	for side, files := range [][]File{before, after} {
		for i, file := range files {
			pair := sides[file.Path]
			pair[side] = &files[i]
			sides[file.Path] = pair
		}
	}

	var changes []Change
	bytesLeft, linesLeft := maxDiffBytes, maxShownLines
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		c, was, now := Change{Path: name, Kind: "changed"}, sides[name][0], sides[name][1]
		switch {
		case was == nil:
			c.Kind, was = "added", &File{}
		case now == nil:
			c.Kind, now = "removed", &File{Exec: was.Exec}
		case was.Exec == now.Exec && bytes.Equal(was.Data, now.Data):
			continue
		}

		if now.Exec && !was.Exec {
			c.Notes = append(c.Notes, "Now executable.")
		} else if was.Exec && !now.Exec {
			c.Notes = append(c.Notes, "No longer executable.")
		}

		const tooLarge = "Too large to compare here. Download both versions of the file."

		switch {
		case !linediff.IsText(was.Data) || !linediff.IsText(now.Data):
			c.Notes = append(c.Notes, "A binary file, which is not compared.")
		case max(len(was.Data), len(now.Data)) > MaxShownBytes || len(was.Data)+len(now.Data) > bytesLeft:
			c.Notes = append(c.Notes, tooLarge)
		default:
			bytesLeft -= len(was.Data) + len(now.Data)
			unified := linediff.Unified("a", "b", string(was.Data), string(now.Data))
			if strings.Count(unified, "\n") > linesLeft {
				c.Notes = append(c.Notes, tooLarge)
				break
			}

			c.number(unified)
			linesLeft -= len(c.Lines)
		}

		changes = append(changes, c)
	}

	return changes
}

// number reads a unified diff into lines that know their place on each side.
func (c *Change) number(unified string) {
	var oldLine, newLine int
	for raw := range strings.Lines(unified) {
		if len(c.Lines) == 0 && raw[0] != '@' { // the names of the two sides
			continue
		}

		line := Line{Text: strings.TrimRight(raw[1:], "\r\n")}
		switch raw[0] {
		case '@':
			line = Line{Kind: "hunk", Text: strings.TrimSpace(raw)}
			_, _ = fmt.Sscanf(raw, "@@ -%d", &oldLine)
			_, _ = fmt.Sscanf(raw[strings.IndexByte(raw, '+')+1:], "%d", &newLine)
		case '+':
			line.Kind, line.New = "add", newLine
			newLine++
			c.Added++
		case '-':
			line.Kind, line.Old = "del", oldLine
			oldLine++
			c.Removed++
		case ' ':
			line.Old, line.New = oldLine, newLine
			oldLine++
			newLine++
		default:
			line.Kind = "hunk"
		}

		c.Lines = append(c.Lines, line)
	}
}
