package index

import (
	"errors"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/markdown"
)

const (
	beginMarker = "<!-- shelf:index v1 -->"
	endMarker   = "<!-- /shelf:index -->"
	blockIntro  = "Skills hold instructions for particular tasks. When one fits the task, read its file first.\n\n"

	maxInstructionsSize = 64 << 20
)

// A Block is a listing kept between two markers in an instructions file, such
// as AGENTS.md.
type Block struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"` // the file did not hold this listing

	target  fsx.Confined
	content string
}

// Block prepares the listing of skills for a file in the project, which need
// not exist. Paths in it are relative to the project, and every byte outside
// the markers is kept. The budget covers the markers too. Nothing is written
// until [Block.Save].
func (ix *Index) Block(file string, skills []Entry, opts ListingOptions) (*Block, error) {
	target, err := fsx.Resolve(file)
	if err != nil {
		return nil, err
	}
	if !ix.user && !owns(ix.root, target) {
		return nil, fault.New(fault.UnsafePath, "%s leads to %s, which is not among the project's files", file, target).
			WithHint("name a real file in %s, or redirect the output of: shelf index", ix.root)
	}

	confined := fsx.Confined{Path: target}
	if !ix.user {
		confined.Root = ix.root
	}

	old, err := confined.ReadFile(maxInstructionsSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	newline := lineEnding(string(old))
	block, fits := fit(skills, opts.Budget, func(kept []Entry, omitted int) string {
		return strings.ReplaceAll(ix.blockText(kept, opts.Format, omitted+opts.Unlisted), "\n", newline) + newline
	})
	if !fits {
		return nil, fault.Check(fault.OverBudget, "the shortest index block for %s is over the budget of %d", file, opts.Budget).
			WithHint("try --budget 50 or more")
	}

	content, err := splice(file, string(old), strings.TrimSuffix(block, newline))
	if err != nil {
		return nil, err
	}
	return &Block{File: file, Changed: content != string(old), target: confined, content: content}, nil
}

// Save replaces the file in one step, if it would change.
func (b *Block) Save() error {
	if !b.Changed {
		return nil
	}
	return b.target.WriteFile([]byte(b.content), 0o644)
}

// In an instructions file, agents read @path as "include that file".
var includeSign = lazy.Regexp(`(^|[^\pL\pN])@`)

func (ix *Index) blockText(skills []Entry, format Format, omitted int) string {
	location := func(e Entry) string {
		if ix.user { // read from any project
			return e.Path
		}
		return ix.relative(e.Path)
	}

	var out strings.Builder
	if len(skills) > 0 {
		out.WriteString(blockIntro)
		if format == XML {
			out.WriteString(xmlListing(skills, location))
		} else {
			for _, entry := range skills {
				out.WriteString(line(entry.Name, entry.Description+" (file: "+location(entry)+")"))
			}
		}
	}

	out.WriteString(searchHint(omitted))
	return beginMarker + "\n" + includeSign().ReplaceAllString(out.String(), "$1&#64;") + endMarker
}

func lineEnding(content string) string {
	if first, _, _ := strings.Cut(content, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// splice puts block in place of the marked one, or else at the end.
func splice(file, old, block string) (string, error) {
	if !utf8.ValidString(old) || strings.ContainsRune(old, 0) {
		return "", fault.New(fault.Encoding, "%s is not UTF-8 (it may be UTF-16), so shelf cannot add to it safely", file).
			WithHint("save it as UTF-8, then run this again")
	}

	start, end, err := findBlock(file, old)
	if err != nil {
		return "", err
	}

	newline := lineEnding(old)
	switch {
	case end > 0:
		return old[:start] + block + old[end:], nil
	case strings.TrimPrefix(old, "\uFEFF") == "" || strings.HasSuffix(old, newline+newline):
	case strings.HasSuffix(old, "\n"):
		old += newline
	default:
		old += newline + newline
	}
	return old + block + newline, nil
}

// findBlock returns the byte range from marker to marker; end is 0 if there is
// none. A marker has a line to itself, and one in a code sample is only text.
func findBlock(file, content string) (start, end int, err error) {
	broken := func(line int, what string) error {
		return fault.New(fault.BrokenMarkers, "%s:%d: %s", file, line, what).
			WithHint("keep one %s line and one %s line after it, or delete both", beginMarker, endMarker)
	}

	var fence markdown.Fence
	var number, fenceLine, openLine int
	body := strings.TrimPrefix(content, "\uFEFF")
	offset := len(content) - len(body)
	for raw := range strings.Lines(body) {
		number++
		line := strings.TrimSpace(raw)
		switch {
		case fence.IsOpen():
			fence.Scan(line)
		case strings.HasPrefix(raw, "    ") || strings.HasPrefix(raw, "\t"): // an indented code sample
		case line == beginMarker && (openLine > 0 || end > 0):
			return 0, 0, broken(number, "the index block starts a second time")
		case line == beginMarker:
			start, openLine = offset+strings.Index(raw, line), number
		case line == endMarker && openLine == 0:
			return 0, 0, broken(number, "the index block ends without having started")
		case line == endMarker:
			end, openLine = offset+strings.Index(raw, line)+len(line), 0
		case strings.HasPrefix(line, "<!-- shelf:index"):
			return 0, 0, broken(number, "this marker is damaged, or from a newer shelf")
		case openLine == 0:
			fence.Scan(line)
			fenceLine = number
		}

		offset += len(raw)
	}

	switch {
	case openLine > 0:
		return 0, 0, broken(openLine, "the index block never ends")
	case fence.IsOpen() && end == 0:
		return 0, 0, fault.New(fault.BrokenMarkers, "%s:%d: this code sample never ends, and would swallow the index", file, fenceLine).
			WithHint("close it with a line of %s", fence.Marks())
	}
	return start, end, nil
}
