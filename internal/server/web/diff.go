package web

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/skill"
)

// What one page shows of files, or of their differences.
const (
	maxShownBytes = 1 << 20
	maxShownLines = 20_000
	maxDiffBytes  = 8 << 20
)

// A change is how one file differs between two versions.
type change struct {
	Path           string
	Kind           string // added, removed or changed
	Notes          []string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct {
	Kind     string // hunk, add, del, or empty for context
	Old, New int    // 0 on a side that lacks the line
	Text     string
}

// compareFiles lists every file that differs, with as many lines as a page holds.
func compareFiles(before, after []skill.File) []change {
	sides := map[string][2]*skill.File{}
	for side, files := range [][]skill.File{before, after} {
		for i, file := range files {
			pair := sides[file.Path]
			pair[side] = &files[i]
			sides[file.Path] = pair
		}
	}

	var changes []change
	bytesLeft, linesLeft := maxDiffBytes, maxShownLines
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		c, was, now := change{Path: name, Kind: "changed"}, sides[name][0], sides[name][1]
		switch {
		case was == nil:
			c.Kind, was = "added", &skill.File{}
		case now == nil:
			c.Kind, now = "removed", &skill.File{Exec: was.Exec}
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
		case max(len(was.Data), len(now.Data)) > maxShownBytes || len(was.Data)+len(now.Data) > bytesLeft:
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
func (c *change) number(unified string) {
	var oldLine, newLine int
	_, hunks, _ := strings.Cut(unified, "+++ b\n")
	for raw := range strings.Lines(hunks) {
		line := diffLine{Text: strings.TrimRight(raw[1:], "\r\n")}
		switch raw[0] {
		case '@':
			line = diffLine{Kind: "hunk", Text: strings.TrimSpace(raw)}
			_, _ = fmt.Sscanf(raw, "@@ -%d", &oldLine)
			_, _ = fmt.Sscanf(raw[strings.IndexByte(raw, '+'):], "+%d", &newLine)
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
