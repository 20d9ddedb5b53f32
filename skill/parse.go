package skill

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const (
	maxNameLength        = 64
	maxDescriptionLength = 1024
)

// Parse reads the bytes of a SKILL.md. folder is the name of the folder that it
// came from, used when the skill has no usable name. Parse fails only on a limit.
func Parse(data []byte, folder string) (*Skill, error) {
	if len(data) > MaxDocumentSize {
		return nil, overLimit("%s is larger than the limit of %s", FileName, fsx.Size(MaxDocumentSize))
	}

	s := &Skill{}
	document := text.Decode(data)
	s.checkEncoding(data, document)
	if !strings.Contains(document, "\n") && strings.Contains(document, "\r") {
		s.warn("line-endings", 1, "its lines end in CR alone; save it with LF or CRLF")
		document = strings.ReplaceAll(document, "\r", "\n")
	}

	if !utf8.ValidString(document) { // far quicker than mending what needs none
		document = strings.ToValidUTF8(document, "\uFFFD")
	}
	if err := s.split(text.LF(document)); err != nil {
		return nil, err
	}

	s.readFields(folder)
	slices.SortStableFunc(s.Problems, func(a, b Problem) int { return a.Line - b.Line })
	return s, nil
}

// heads spares a buffer for each skill listed: see BenchmarkReadHead.
var heads = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ReadHead parses the SKILL.md at path, reading little past its frontmatter.
// Body is left empty.
func ReadHead(path string) (*Skill, error) {
	file, _, err := fsx.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	head := heads.Get().(*bytes.Buffer)
	defer heads.Put(head)
	head.Reset()
	var s *Skill

	// The second step holds the largest frontmatter, even as UTF-16.
	for _, step := range []int64{2 << 10, 2 * MaxFrontmatterSize} {
		_, err := io.CopyN(head, file, step)
		whole := errors.Is(err, io.EOF)
		if err != nil && !whole {
			return nil, err
		}
		if s, err = Parse(wholeLines(head.Bytes(), whole), filepath.Base(filepath.Dir(path))); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if whole || (s.Description != "" && !s.has("unclosed-frontmatter")) {
			break
		}
	}

	s.Body, s.Lead = "", strings.Clone(s.Lead) // so that the text can be freed
	return s, nil
}

// wholeLines drops a last line that was cut, perhaps inside a character.
func wholeLines(head []byte, whole bool) []byte {
	end := bytes.LastIndexByte(head, '\n') + 1
	if whole || end == 0 {
		return head
	}
	if end < len(head) && head[end] == 0 && end%2 == 1 { // the other half of a UTF-16 newline
		end++
	}
	return head[:end]
}

func (s *Skill) has(code string) bool {
	return slices.ContainsFunc(s.Problems, func(p Problem) bool { return p.Code == code })
}

func (s *Skill) checkEncoding(data []byte, document string) {
	switch {
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		s.warn("bom", 1, "starts with a byte order mark, so Codex rejects it; save it as UTF-8 without one")
	case string(data) != document:
		s.warn("bom", 1, "is UTF-16 with a byte order mark, which Codex rejects; save it as UTF-8")
	case !utf8.ValidString(document) || strings.Contains(document, "\x00"):
		bad := strings.IndexAny(document, "\x00\uFFFD") // U+FFFD also finds an invalid byte
		s.warn("encoding", 1+strings.Count(document[:bad], "\n"), "is not UTF-8, so some of its text cannot be read; save it as UTF-8")
	}
}

func isTrue(field Field) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(field.Text))
}

func (s *Skill) readFields(folder string) {
	metadata := s.Fields.Get("metadata").Items
	s.readName(folder)
	s.readDescription()
	s.readVersion(metadata)
	s.readRequirements(metadata.Get("shelf.requires"))
	if mark := metadata.Get("shelf.draft"); mark.Line > 0 && mark.Text != "false" {
		s.block("draft", mark.Line, "this is a draft, the record of one conversation; have it rewritten with shelf distill --model, or read it through and delete this line")
	}

	s.WhenToUse = strings.TrimSpace(s.Fields.Get("when_to_use").Text)
	s.Hidden = isTrue(s.Fields.Get("disable-model-invocation"))
	s.Internal = isTrue(metadata.Get("internal"))
	tools := s.Fields.Get("allowed-tools")
	for _, item := range append(Fields{tools}, tools.Items...) {
		s.AllowedTools = append(s.AllowedTools, splitTools(item.Text)...)
	}

	for line := range strings.Lines(s.Body) {
		s.Lead = strings.TrimSpace(strings.TrimLeft(line, "#"))
		if s.Lead != "" {
			break
		}
	}
}

func (s *Skill) readName(folder string) {
	field := s.Fields.Get("name")
	s.Name = strings.TrimSpace(field.Text)
	s.Folder = folderFor(s.Name, folder)
	switch {
	case s.Name == "":
		s.warn("no-name", 0, "has no name, so it installs as %s", s.Folder)
	case !SafeName(s.Name):
		s.warn("unsafe-name", field.Line, "the name %q cannot be a folder's, so it installs as %s", s.Name, s.Folder)
	case utf8.RuneCountInString(s.Name) > maxNameLength:
		s.warn("name-length", field.Line, "the name is longer than %d characters, which some agents refuse", maxNameLength)
	}
}

func (s *Skill) readDescription() {
	field := s.Fields.Get("description")
	s.Description = strings.TrimSpace(field.Text)
	if length := utf8.RuneCountInString(s.Description); length > maxDescriptionLength {
		s.warn("description-length", field.Line, "the description has %d characters; agents may cut it at %d", length, maxDescriptionLength)
	} else if length == 0 && !s.has("no-frontmatter") {
		s.block("no-description", field.Line, "has no description, so most agents will not list it")
	}
}

func (s *Skill) readVersion(metadata Fields) {
	field := metadata.Get("version")
	if field.Text == "" {
		field = s.Fields.Get("version")
	}

	s.Version = strings.TrimSpace(field.Text)
	if s.Version == "" {
		return
	}

	if version, err := semver.NewVersion(s.Version); err == nil {
		s.Version = version.String()
	} else {
		s.warn("version", field.Line, "%q is not a version like 1.2.0", s.Version)
	}
}

// splitTools splits at spaces and commas, except inside a rule such as Bash(git add:*).
func splitTools(list string) []string {
	depth := 0
	var tools []string
	start := 0
	for i, r := range list + " " {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case i == len(list) || (depth == 0 && (r == ',' || unicode.IsSpace(r))):
			if i > start {
				tools = append(tools, list[start:i])
			}
			start = i + utf8.RuneLen(r)
		}
	}

	return tools
}

func overLimit(format string, args ...any) *fault.Error {
	return fault.New(fault.Limit, format, args...)
}
