package page

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	maxComparedBytes = 8 << 20
	maxDrawnBytes    = 4 << 20
	maxUnfoldedLines = 400
)

// A File is one side of a comparison.
type File struct {
	Path string
	Exec bool
	Data []byte
}

// A Change is how one file differs between two versions.
type Change struct {
	Path           string
	Kind           string // added, removed, changed or unchanged
	Script         bool
	Notes          []string
	Added, Removed int
	Lines          []Line
}

// Folded reports whether the lines are so many that they wait for a click. A script's never do.
func (c Change) Folded() bool { return !c.Script && len(c.Lines) > maxUnfoldedLines }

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
	change := Change{Path: name, Kind: "changed"}
	change.readHunks(unified)
	return change
}

// Compare lists every file that differs: the named scripts, then Markdown, then
// the rest. Each group has its own room on the page, and its small files are
// served first, so a large file cannot push a small change out of sight.
func Compare(before, after []File, scripts ...string) []Change {
	var programs, documents, others []pair
	for _, p := range differingPairs(before, after) {
		p.script = slices.Contains(scripts, p.path)
		switch {
		case p.script:
			programs = append(programs, p)
		case strings.EqualFold(path.Ext(p.path), ".md"):
			documents = append(documents, p)
		default:
			others = append(others, p)
		}
	}

	return slices.Concat(compareGroup(programs), compareGroup(documents), compareGroup(others))
}

// A pair is one path in both versions. A side that lacks it is empty.
type pair struct {
	path, kind string
	script     bool
	was, now   File
}

func (p pair) size() int { return len(p.was.Data) + len(p.now.Data) }

func differingPairs(before, after []File) []pair {
	unmatched := map[string]File{}
	for _, file := range before {
		unmatched[file.Path] = file
	}

	var pairs []pair
	for _, now := range after {
		was, existed := unmatched[now.Path]
		delete(unmatched, now.Path)

		if !existed {
			pairs = append(pairs, pair{path: now.Path, kind: "added", now: now})
		} else if was.Exec != now.Exec || !bytes.Equal(was.Data, now.Data) {
			pairs = append(pairs, pair{path: now.Path, kind: "changed", was: was, now: now})
		}
	}

	for _, was := range unmatched {
		pairs = append(pairs, pair{path: was.Path, kind: "removed", was: was})
	}
	return pairs
}

// room is what a group of files may still take: bytes to compare, and lines and bytes to draw.
type room struct{ compared, lines, drawn int }

func compareGroup(pairs []pair) []Change {
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.size(), b.size()), cmp.Compare(a.path, b.path))
	})

	left := room{compared: maxComparedBytes, lines: maxShownLines, drawn: maxDrawnBytes}
	var changes []Change
	for _, p := range pairs {
		changes = append(changes, p.compare(&left))
	}

	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes
}

func (p pair) compare(left *room) Change {
	change := Change{Path: p.path, Kind: p.kind, Script: p.script}
	if p.now.Exec && !p.was.Exec {
		change.note("Now executable.")
	} else if p.was.Exec && !p.now.Exec && p.kind != "removed" {
		change.note("No longer executable.")
	}

	if p.size() > left.compared {
		change.note("Too large to compare here. Download both versions of the file.")
		return change
	}

	was, wasText := Text(p.path, p.was.Data)
	now, nowText := Text(p.path, p.now.Data)
	if !nowText || (!wasText && now == "") {
		change.note("A binary file, which is not compared.")
		return change
	}
	if !wasText {
		change.note("It was a binary file.")
	}

	left.compared -= p.size()
	if was != "" && now != "" {
		change.noteFormat("Encoding", encodingName(p.was.Data), encodingName(p.now.Data))
		change.noteFormat("Line endings", lineEndings(was), lineEndings(now))
	}

	// Where endings are mixed, it matters which lines have which.
	if lineEndings(was) != mixedEndings && lineEndings(now) != mixedEndings {
		was, now = text.LF(was), text.LF(now)
	}

	change.readHunks(linediff.Unified("a", "b", was, now))
	change.fit(left)
	return change
}

func (c *Change) note(sentence string) { c.Notes = append(c.Notes, sentence) }

func (c *Change) noteFormat(what, was, now string) {
	if was != now && was != "" && now != "" {
		c.note(fmt.Sprintf("%s changed from %s to %s.", what, was, now))
	}
}

// fit keeps the lines that there is room for, and counts the rest.
func (c *Change) fit(left *room) {
	for i, line := range c.Lines {
		size := len(Shown(line.Text))
		if left.lines == 0 || size > left.drawn {
			c.note(fmt.Sprintf("The page has no room for %s at the end. Download the file to read on.", text.Count(len(c.Lines)-i, "line")))
			c.Lines = c.Lines[:i]
			return
		}

		left.lines--
		left.drawn -= size
	}
}

// readHunks reads a unified diff into lines that know their place on each side.
func (c *Change) readHunks(unified string) {
	var oldLine, newLine int
	for raw := range strings.Lines(unified) {
		if len(c.Lines) == 0 && raw[0] != '@' { // the names of the two sides
			continue
		}

		line := Line{Text: strings.TrimSuffix(raw[1:], "\n")}
		switch raw[0] {
		case '@':
			line = Line{Kind: "hunk", Text: strings.TrimSpace(raw)}
			_, newSpan, _ := strings.Cut(raw, "+")
			_, _ = fmt.Sscanf(raw, "@@ -%d", &oldLine)
			_, _ = fmt.Sscanf(newSpan, "%d", &newLine)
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
			line = Line{Kind: "hunk", Text: strings.TrimSpace(raw)}
		}

		c.Lines = append(c.Lines, line)
	}

	tellTwinsApart(c.Lines)
}
