// Package skill reads, checks, discovers, hashes and packs Agent Skills.
//
// Start with [Load], which reads a folder holding a SKILL.md into a [Bundle].
// [OpenDir] and [OpenArchive] give a [Tree] of many skills; [Parse] reads one
// SKILL.md.
//
// Reading is lenient: whatever an agent would load is read, and what some
// agent would stumble over is listed in [Skill.Problems]. Hashing and packing
// are reproducible: times, owners and directory order never affect them.
// Nothing here uses the network or runs a skill's scripts.
package skill

import (
	"fmt"
	"slices"
)

// FileName is the file that makes a folder a skill.
const FileName = "SKILL.md"

// Input past these limits is refused.
const (
	MaxDocumentSize    = 4 << 20 // SKILL.md, in bytes
	MaxFrontmatterSize = 64 << 10
	MaxSize            = 256 << 20 // all of a skill's files together
	MaxFiles           = 10_000
	MaxDepth           = 32 // folders
)

// A Skill is a parsed SKILL.md. Its text has LF line endings.
type Skill struct {
	Name        string // as the author wrote it; may be empty or unsafe
	Description string
	Version     string // in full where it is a version (1.10 is 1.10.0), else as written
	Folder      string // the safe name that the skill installs under

	WhenToUse    string
	Hidden       bool // disable-model-invocation: only the user can run it
	Internal     bool // metadata.internal: it is for its authors' own use
	AllowedTools []string
	Requires     []Requirement

	Fields      Fields // the whole frontmatter
	Frontmatter string // the text between the fences
	Body        string
	BodyLine    int    // the line of the file that Body starts on
	Lead        string // the body's first line, which some agents list for want of a description

	Problems []Problem

	isSet bool
}

// A Field is one key of the frontmatter. Scalars are kept as text.
type Field struct {
	Key           string
	Line, EndLine int // in the file, inclusive
	Kind          Kind
	Text          string // of a Scalar
	Items         Fields // of a List, without keys, or a Map
	Repaired      bool   // YAML readers fail on it or lose part of it; Text has it all
}

// Kind is the shape of a [Field].
type Kind int

// The shapes of a field.
const (
	Scalar Kind = iota
	List
	Map
)

// Fields are in the order written.
type Fields []Field

// Get returns the last field with the key, or else the zero Field, whose Line is 0.
func (fields Fields) Get(key string) Field {
	for _, field := range slices.Backward(fields) {
		if field.Key == key {
			return field
		}
	}
	return Field{}
}

// A Problem is something in a skill that its author should know of.
type Problem struct {
	Code    string `json:"code"`
	File    string `json:"file"`           // slash-separated, relative to the skill
	Line    int    `json:"line,omitempty"` // 0 for the whole file
	Message string `json:"message"`
	// Blocking problems break those who use the skill, so it cannot be published.
	Blocking bool `json:"blocking"`
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

func (s *Skill) warn(code string, line int, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Code: code, File: FileName, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (s *Skill) block(code string, line int, format string, args ...any) {
	s.warn(code, line, format, args...)
	s.Problems[len(s.Problems)-1].Blocking = true
}
