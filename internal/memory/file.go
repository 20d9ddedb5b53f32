package memory

import (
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
		return Memory{}, fault.Usage("the memory is empty").
			WithHint(`say what to remember: shelf memory add "Deploys freeze on Fridays"`)
	}
	if d.Name == "" {
		d.Name = nameFrom(d.Description)
	}

	d.Name = strings.TrimSuffix(d.Name, ".md")
	if !usableName(d.Name) {
		return Memory{}, fault.Usage("%q cannot be a memory's name", d.Name).
			WithHint("use letters, digits and hyphens, as in %s", nameFrom(d.Name))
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
	frontmatter := field("name", d.Name) + field("description", d.Description) + field("type", string(d.Type))
	body := cmp.Or(strings.Trim(d.Body, "\r\n"), d.Description)
	data := []byte("---\n" + frontmatter + "---\n\n" + asLines(body))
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
		return fault.New(fault.Limit, "the memory is larger than the limit of %s", fsx.Size(MaxSize)).
			WithHint("keep one fact in each memory")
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
