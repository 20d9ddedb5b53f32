package distill

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const (
	// MaxReply is the size of the largest reply, in bytes.
	MaxReply = 4 << 20
)

// An Answer is the files that a writer gave.
type Answer struct {
	files   []skill.File
	leftOut []skill.LeftOut
	dir     string // with no links in it; "" for a reply
}

// ReadAnswer reads a skill's folder, or a file that holds a Markdown reply.
func ReadAnswer(path string) (Answer, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return Answer{}, fault.New(fault.NoAnswer, "cannot read the answer: %w", err).
			WithHint("name the skill's folder, or a file that holds the reply to --request")
	case info.IsDir():
		return readFolder(path)
	}

	file, err := os.Open(path)
	if err != nil {
		return Answer{}, err
	}
	defer file.Close()
	return ReadReply(file)
}

// ReadReply is [ParseReply] for a stream.
func ReadReply(r io.Reader) (Answer, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxReply+1))
	if err != nil {
		return Answer{}, err
	}
	return ParseReply(data)
}

// readFolder reads a skill's folder, or a folder that contains exactly one skill.
func readFolder(path string) (Answer, error) {
	tree, err := skill.OpenDir(path)
	if err != nil {
		return Answer{}, err
	}

	inside := "."
	if found := tree.Skills(); len(found) == 1 {
		inside = found[0].Dir
	}

	bundle, err := tree.Load(inside)
	if err != nil {
		return Answer{}, err
	}

	dir, err := fsx.Resolve(filepath.Join(path, inside))
	return Answer{files: bundle.Files, leftOut: bundle.LeftOut, dir: dir}, err
}

// Dir is the answer's folder, or "" for a reply.
func (a Answer) Dir() string { return a.dir }

// with merges a later answer into this one. Its files replace those of the same path.
func (a Answer) with(later Answer) Answer {
	later.files = overlay(a.files, later.files)
	return later
}

func overlay(below, above []skill.File) []skill.File {
	files := slices.Clone(above)
	for _, file := range below {
		if !slices.ContainsFunc(above, func(other skill.File) bool { return strings.EqualFold(other.Path, file.Path) }) {
			files = append(files, file)
		}
	}
	return files
}

func (a Answer) hasDocument() bool {
	return slices.ContainsFunc(a.files, func(file skill.File) bool { return strings.EqualFold(file.Path, skill.FileName) })
}

func invalidAnswer(format string, args ...any) error {
	return fault.New(fault.InvalidAnswer, format, args...).
		WithHint("give the skill's folder, or a reply with each file's path in a heading and its content in a fence")
}
