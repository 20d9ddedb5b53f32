package skill

import (
	"strings"

	"github.com/adrg/frontmatter"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const (
	fence = "---"
	// How far down a file's frontmatter is looked for, when text precedes it.
	maxPreambleLines = 20
)

// OpensWithFrontmatter reports whether the file has closed frontmatter, with
// nothing but blank lines before it.
func (s *Skill) OpensWithFrontmatter() bool {
	return !s.has("no-frontmatter") && !s.has("unclosed-frontmatter") && !s.has("text-before-frontmatter")
}

// split divides a document into frontmatter and body, and reads the fields.
func (s *Skill) split(document string) error {
	start := s.openingFence(document)
	if start < 0 {
		s.block("no-frontmatter", 1, "has no frontmatter, so most agents will not list it; start it with a name and a description between two --- lines")
		s.Body, s.BodyLine = document, 1
		return nil
	}

	fenceLine := 1 + strings.Count(document[:start], "\n")
	_, rest, _ := strings.Cut(document[start:], "\n")
	size, closed := blockSize(rest)
	if closed {
		s.Frontmatter = rest[:size]
		_, s.Body, _ = strings.Cut(rest[size:], "\n")
	} else {
		s.block("unclosed-frontmatter", fenceLine, "the frontmatter is never closed; end it with a --- line")
		s.Frontmatter, s.Body, _ = strings.Cut(rest, "\n\n")
	}

	if len(s.Frontmatter) > MaxFrontmatterSize {
		return overLimit("the frontmatter of %s is larger than the limit of %s", FileName, fsx.Size(MaxFrontmatterSize))
	}

	s.BodyLine = 1 + strings.Count(document[:len(document)-len(s.Body)], "\n")

	// Fields may be parts of this text, and must not keep the whole document in memory.
	s.Frontmatter = strings.Clone(s.Frontmatter)
	s.Fields = s.readMapping(strings.Split(s.Frontmatter, "\n"), fenceLine+1, 0)
	return nil
}

// openingFence returns the offset of the line that opens the frontmatter, or -1.
func (s *Skill) openingFence(document string) int {
	offset, number := 0, 1
	for line := range strings.Lines(document) {
		before, after := strings.TrimSpace(document[:offset]), document[offset+len(line):]
		switch {
		case strings.HasPrefix(line, "```") || number > maxPreambleLines:
			return -1
		case strings.TrimSpace(line) != fence:
		case offset == 0:
			return 0
		case before == "":
			s.warn("leading-blank-lines", 1, "blank lines come before the frontmatter, so some agents miss it")
			return offset
		case strings.HasPrefix(after, "name:") || strings.HasPrefix(after, "description:"):
			s.block("text-before-frontmatter", 1, "text comes before the frontmatter on line %d, so agents miss it", number)
			return offset
		}

		offset += len(line)
		number++
	}

	return -1
}

// blockSize measures the text up to the closing fence.
func blockSize(rest string) (size int, closed bool) {
	if end := strings.Index(rest, "\n"+fence+"\n"); end >= 0 {
		if !strings.Contains(rest[:end], fence) { // nothing else could close it
			return end + 1, true
		}
		rest = rest[:end+len(fence)+2] // spares the library a copy of the body
	}

	// The library takes an indented fence for the closing one, though it is part
	// of a value. It is shown a copy of the same length in which that is masked.
	masked := strings.ReplaceAll(strings.ReplaceAll(rest, " "+fence, " ~~~"), "\t"+fence, "\t~~~")
	measure := frontmatter.NewFormat(fence, fence, func(block []byte, _ any) error {
		size = len(block)
		return nil
	})

	_, err := frontmatter.MustParse(strings.NewReader(fence+"\n"+masked), nil, measure)
	return size, err == nil
}
