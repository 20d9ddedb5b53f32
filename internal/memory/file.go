package memory

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

const (
	descriptionLength = 150 // characters of a description in an index
	nameLength        = 40  // bytes, about, of a name made from words
	byteOrderMark     = "\uFEFF"
)

func (m *Memory) parse(data []byte) error {
	doc, err := skill.Parse(data, m.stem())
	if err != nil {
		return fmt.Errorf("%s: %w", m.Path, err)
	}

	m.Data, m.Body = data, strings.Trim(doc.Body, "\n")
	m.Description = cmp.Or(strings.TrimSpace(fieldNamed(doc.Fields, "description").Text), summary(doc.Lead))
	m.Type = cmp.Or(declaredType(doc), Project)
	return nil
}

// summary is a body's first line, short enough for an index.
func summary(body string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	line := text.Line(strings.TrimPrefix(strings.TrimLeft(first, "# "), "- "))
	return text.Clip(line, descriptionLength)
}

// nameFrom makes a file's name of the first words of s.
func nameFrom(s string) string {
	s = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(secret.Redact(s)))
	var name strings.Builder
	for _, word := range words(s) {
		if name.Len() > 0 {
			if name.Len()+len(word) >= nameLength {
				break
			}
			name.WriteByte('-')
		}
		name.WriteString(strings.ToValidUTF8(word[:min(len(word), nameLength)], ""))
	}

	if !usableName(name.String()) {
		return "fact"
	}
	return name.String()
}

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
}

func usableName(name string) bool { return skill.SafeName(name) && isMemoryFile(name+".md") }

// A Draft is a memory that is not saved yet. It needs a Description or a Body.
type Draft struct {
	Name        string // default: the description's first words
	Description string // default: the body's first line
	Body        string // default: the description
	Type        Type   // default: Project
	Scope       Scope  // default: Private for the type User, else Team
}

// ReadDraft takes a draft from a file, with or without frontmatter.
func ReadDraft(data []byte) (Draft, error) {
	m := Memory{Path: "the memory"}
	if err := cmp.Or(checkText(data), m.parse(data)); err != nil {
		return Draft{}, err
	}

	draft := Draft{Description: m.Description, Body: m.Body}
	if m.Type.check() == nil {
		draft.Type = m.Type
	}
	if m.Type != User && m.mayBePrivate() {
		draft.Scope = Private
	}
	return draft, nil
}

func (t Type) check() error {
	if !slices.Contains([]Type{User, Feedback, Project, Reference}, t) {
		return fault.Usage("%q is not a type of memory", t).WithHint("use user, feedback, project or reference")
	}
	return nil
}

// Writable is nil for the scopes that can be changed here.
func (scope Scope) Writable() error {
	switch scope {
	case Private, Team:
		return nil
	case Organisation:
		return fault.New(fault.ReadOnly, "organisation memories are read-only").
			WithHint("change the memory folder in the skill's source, publish it, then run: shelf update")
	}
	return fault.Usage("%q is not a scope", scope).WithHint("use private or team")
}

// Render returns where a new memory would be saved, and its bytes. It writes
// nothing, and does not look for a file that is there already.
func (s *Store) Render(d Draft) (path string, data []byte, err error) {
	m, err := s.render(d)
	return m.Path, m.Data, err
}

func (s *Store) render(d Draft) (Memory, error) {
	d.Description = cmp.Or(text.Line(d.Description), summary(d.Body))
	if d.Description == "" {
		return Memory{}, fault.Usage("the memory is empty").WithHint(`say what to remember: shelf memory add "Deploys freeze on Fridays"`)
	}
	if d.Name == "" {
		d.Name = nameFrom(d.Description)
	}

	d.Name = strings.TrimSuffix(d.Name, ".md")
	if !usableName(d.Name) {
		return Memory{}, fault.Usage("%q cannot be a memory's name", d.Name).WithHint("use letters, digits and hyphens, as in %s", nameFrom(d.Name))
	}

	d.Type = cmp.Or(d.Type, Project)
	if d.Scope == "" && d.Type == User {
		d.Scope = Private
	}

	d.Scope = cmp.Or(d.Scope, Team)
	if err := cmp.Or(d.Type.check(), d.Scope.Writable()); err != nil {
		return Memory{}, err
	}

	m := Memory{Name: d.Name, Scope: d.Scope, Type: d.Type}
	m.Path = s.pathFor(m)
	data := []byte("---\n" + field("name", d.Name) + field("description", d.Description) + field("type", string(d.Type)) +
		"---\n\n" + asLines(cmp.Or(strings.Trim(d.Body, "\r\n"), d.Description)))
	err := cmp.Or(checkSize(data), m.parse(data))
	return m, err
}

// checkText refuses input that rewriting as a memory would garble.
func checkText(data []byte) error {
	if s := text.Decode(data); !utf8.ValidString(s) || strings.Contains(s, "\x00") {
		return fault.New(fault.Encoding, "the input is not UTF-8 text").WithHint("save it as UTF-8, and try again")
	}
	return nil
}

func checkSize(data []byte) error {
	if len(data) > MaxSize {
		return fault.New(fault.Limit, "the memory is larger than the limit of %s", fsx.Size(MaxSize)).WithHint("keep one fact in each memory")
	}
	return nil
}

// field is a line of frontmatter, quoted where YAML needs it.
func field(key, value string) string {
	encoded, _ := yaml.Marshal(value) // a string always encodes
	return key + ": " + string(encoded)
}

func asLines(s string) string { return strings.Trim(text.LF(s), "\n") + "\n" }

// An Edit changes the parts that it names, and leaves every other byte.
type Edit struct {
	File        []byte // the whole file; where it has no frontmatter, the body
	Body        string
	Append      string // lines for the end of the body
	Description string
	Type        Type
	IfHash      string // refuse unless the file has this hash
}

func (e Edit) apply(m Memory) ([]byte, error) {
	data := m.Data
	if len(e.File) > 0 {
		if hasFrontmatter(e.File) || !hasFrontmatter(data) {
			data = e.File
		} else {
			e.Body = text.Decode(e.File)
		}
	}

	var err error
	if e.Body != "" {
		// A description that only repeats the body would keep the old fact in the index.
		if e.Description == "" && hasFrontmatter(data) && m.Description == summary(m.Body) {
			e.Description = summary(e.Body)
		}
		data, err = splice(data, func(doc *skill.Skill, lines []string) (int, int, string) {
			start := min(doc.BodyLine-1, len(lines))
			if doc.Body == "" {
				start = len(lines)
			}

			for start < len(lines) && strings.TrimSpace(lines[start]) == "" {
				start++
			}
			return start, len(lines), asLines(e.Body)
		})
	}

	if e.Append != "" && err == nil {
		data, err = splice(data, func(_ *skill.Skill, lines []string) (int, int, string) {
			return len(lines), len(lines), strings.TrimRight(text.LF(e.Append), "\n") + "\n"
		})
	}

	if e.Description != "" && err == nil {
		data, err = setField(data, m.stem(), "description", text.Line(e.Description))
	}

	if e.Type != "" && err == nil {
		err = e.Type.check()
		if err == nil {
			data, err = setField(data, m.stem(), "type", string(e.Type))
		}
	}
	return data, cmp.Or(err, checkSize(data))
}

func hasFrontmatter(data []byte) bool {
	doc, err := skill.Parse(data, "")
	return err != nil || len(doc.Fields) > 0
}

func setField(data []byte, name, key, value string) ([]byte, error) {
	return splice(data, func(doc *skill.Skill, _ []string) (int, int, string) {
		if old := fieldNamed(doc.Fields, key); old.Line > 0 {
			return old.Line - 1, old.EndLine, field(key, value)
		}
		if len(doc.Fields) == 0 {
			return 0, 0, "---\n" + field("name", name) + field(key, value) + "---\n\n"
		}

		end := doc.Fields[len(doc.Fields)-1].EndLine
		return end, end, field(key, value)
	})
}

// splice replaces the lines that choose picks, keeping the file's line endings
// and byte order mark. UTF-16 comes out as UTF-8.
func splice(data []byte, choose func(doc *skill.Skill, lines []string) (start, end int, with string)) ([]byte, error) {
	doc, err := skill.Parse(data, "")
	if err != nil {
		return nil, err
	}

	document := text.Decode(data)
	if !strings.Contains(document, "\n") {
		document = strings.ReplaceAll(document, "\r", "\n")
	}

	lines := slices.Collect(strings.Lines(document))
	start, end, with := choose(doc, lines)
	end = min(end, len(lines))
	before := strings.Join(lines[:min(start, end)], "")
	if before != "" && !strings.HasSuffix(before, "\n") {
		with = "\n" + with
	}
	if strings.Contains(document, "\r\n") {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		before = byteOrderMark + before
	}
	return []byte(before + with + strings.Join(lines[end:], "")), nil
}
