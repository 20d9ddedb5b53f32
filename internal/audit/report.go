package audit

import (
	"time"

	"github.com/shelf-skills/shelf/index"
)

// Options say what to audit.
type Options struct {
	Root, Home string // without Home, only the project is read
	Cache      string // the user's cache folder; without it, everything is counted afresh
	Window     int    // in tokens; 0 means 200,000

	// Agents are the IDs whose listings to build. With Detect set, those that
	// have a folder here are added. No Agents means Claude Code and Codex.
	Agents []string
	Detect bool

	// What the start hook gives Claude Code. Each counts as an instruction file.
	MemoryIndex, ActiveNote string

	Counter *Counter // is given only skills; nil counts o200k tokens here
	History *History // nil counts no uses
}

// A Report is what a project's skills cost, in tokens.
type Report struct {
	Tokenizer string `json:"tokenizer"` // that counted the skills
	// InstructionTokenizer counted Instructions, always on this machine.
	InstructionTokenizer string `json:"instruction_tokenizer"`

	Window int `json:"window"`
	// AlwaysOn is IndexTokens, and the instruction files of the agent that reads most.
	AlwaysOn     int            `json:"always_on"`
	IndexTokens  int            `json:"index_tokens"` // the lines of listed skills
	Skills       []Skill        `json:"skills"`       // most costly first
	UnknownUses  map[string]int `json:"unknown_uses"` // of skills that are not installed
	Usage        *Usage         `json:"usage,omitempty"`
	Agents       []Agent        `json:"agents"`
	Instructions []Instruction  `json:"instructions"`
	Findings     []Finding      `json:"findings"`
	Warnings     []string       `json:"warnings,omitempty"`
}

// Counting says how the counts were made, and what left the machine.
func (r *Report) Counting() string {
	if r.Tokenizer == r.InstructionTokenizer {
		return "Counts are " + r.Tokenizer + " tokens, an estimate for other models."
	}
	return "Skills are in " + r.Tokenizer + " tokens, and only their text was sent. " +
		"Instruction files, memories and notes were counted locally, in " + r.InstructionTokenizer + " tokens."
}

// A Skill is one skill's cost.
type Skill struct {
	Name     string       `json:"name"`
	Scope    string       `json:"scope"` // project, user or plugin
	Path     string       `json:"path"`
	Shelved  bool         `json:"shelved"`
	AlwaysOn int          `json:"always_on"`
	Tokens   index.Tokens `json:"tokens"`

	Uses         int       `json:"uses"`
	InferredUses int       `json:"inferred_uses"` // those of Uses known only from a read of SKILL.md
	LastUsed     time.Time `json:"last_used,omitzero"`
	Period

	description string
	sections    []Section
}

// An Agent is one agent's listing, in characters.
type Agent struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Skills     int      `json:"skills"`     // how many it lists
	Characters int      `json:"characters"` // of these skills' lines
	Listing    int      `json:"listing"`    // with the agent's own skills
	Budget     int      `json:"budget"`     // 0 if it has none
	Dropped    []string `json:"dropped"`    // listed without a description
	Shadowed   []string `json:"shadowed"`   // hidden by another of the same name
	Unseen     []string `json:"unseen"`     // listed skills that it rejects, or does not look for there
	Note       string   `json:"note,omitempty"`

	OwnSkills bool `json:"-"` // Listing includes skills that come with the agent
	NamesOnly bool `json:"-"` // it drops every description, whatever its budget
}

// A Finding is something to do, and what it saves.
type Finding struct {
	Kind     string    `json:"kind"` // listing, unused, overlap, description or body
	Skills   []string  `json:"skills"`
	Message  string    `json:"message"`
	Saves    int       `json:"saves"`
	Per      string    `json:"per"` // request or use
	Sections []Section `json:"sections,omitempty"`
}

// A Section is a part of a body, under one heading.
type Section struct {
	Heading string `json:"heading"`
	Line    int    `json:"line"`
	Tokens  int    `json:"tokens"`
}
