package audit

import (
	"time"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent"
)

// Options say what to audit.
type Options struct {
	Root, Home string // without Home, only the project is read
	Cache      string // the user's cache folder; without it, everything is counted afresh
	Window     int    // in tokens; 0 means 200,000

	// Folder is measured in place of what is installed, as if its skills were
	// all that Root had. It is given with no Home and no History.
	Folder string

	// Agents are the IDs whose listings to build. With Detect set, those that
	// have a folder here are added. No Agents means Claude Code and Codex.
	Agents []string
	Detect bool

	// What the start hook gives Claude Code. Each counts as an instruction file.
	MemoryIndex, ActiveNote string

	// Shown is how many skills the caller shows, from the most costly; 0 means all.
	// The others' Tokens.Resources, which is most of the work, may be left at 0.
	Shown int

	Counter *Counter // is given only skills; nil counts o200k tokens here
	History *History // nil counts no uses
}

// A Report is what a project's skills cost, in tokens.
type Report struct {
	Tokenizer string `json:"tokenizer"` // that counted the skills
	// InstructionTokenizer counted Instructions, always on this machine.
	InstructionTokenizer string `json:"instruction_tokenizer"`

	Window int `json:"window"`
	// AlwaysOn is that of the dearest of Agents, whose ID is AlwaysOnAgent.
	// Without Agents it is IndexTokens.
	AlwaysOn      int    `json:"always_on"`
	AlwaysOnAgent string `json:"always_on_agent,omitempty"`

	IndexTokens  int            `json:"index_tokens"` // the plain lines of listed skills
	Skills       []Skill        `json:"skills"`       // most costly first
	UnknownUses  map[string]int `json:"unknown_uses"` // of skills that are not installed
	Usage        *Usage         `json:"usage,omitempty"`
	Agents       []Agent        `json:"agents"`
	Instructions []Instruction  `json:"instructions"`
	Findings     []Finding      `json:"findings"`
	Warnings     []string       `json:"warnings,omitempty"`
}

// Dearest is the agent that sends most with each request. If no listing is
// known, it stands for one that sends the plain lines.
func (r *Report) Dearest() Agent {
	for _, a := range r.Agents {
		if a.ID == r.AlwaysOnAgent {
			return a
		}
	}
	return Agent{Name: "an agent that lists every skill", AlwaysOn: r.AlwaysOn, SkillTokens: r.AlwaysOn}
}

// ProjectTokens is what the project's own listed skills count against its budget.
func (r *Report) ProjectTokens() (tokens int) {
	for _, s := range r.Skills {
		if s.Scope == ScopeProject || s.Scope == ScopeFolder {
			tokens += s.AlwaysOn
		}
	}
	return tokens
}

// Counting says how the counts were made, and what left the machine.
func (r *Report) Counting() string {
	if r.Tokenizer == r.InstructionTokenizer {
		return "Counts are " + r.Tokenizer + " tokens, an estimate for other models."
	}
	return "Skills are in " + r.Tokenizer + " tokens, and only their text was sent; each agent's total is an estimate from them. " +
		"Instruction files, memories and notes were counted locally, in " + r.InstructionTokenizer + " tokens."
}

// A Skill is one skill's cost.
type Skill struct {
	Name     string       `json:"name"`
	Scope    string       `json:"scope"` // project, parent, user, plugin or folder
	Path     string       `json:"path"`
	Shelved  bool         `json:"shelved"`
	AlwaysOn int          `json:"always_on"` // its plain line, unless it is shelved
	Sent     int          `json:"sent"`      // what the dearest agent sends for it
	Tokens   index.Tokens `json:"tokens"`

	Uses         int       `json:"uses"`
	InferredUses int       `json:"inferred_uses"` // those of Uses known only from a read of SKILL.md
	LastUsed     time.Time `json:"last_used,omitzero"`
	ListedIn     int       `json:"listed_in"` // conversations, less those that show that it was not listed
	Period

	entry       int    // its position among the run's entries
	stamp       string // see [survey]
	root        string // the folder that it was found from
	description string
	sections    []Section
}

// An Agent is one agent's listing, in characters, and what it sends with each request, in tokens.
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

	SkillTokens int `json:"skill_tokens"` // of these skills' lines
	AlwaysOn    int `json:"always_on"`    // with its instruction files

	found []agent.Skill
	lines []agent.Line

	OwnSkills bool `json:"-"` // Listing includes skills that come with the agent
	NamesOnly bool `json:"-"` // it drops every description, whatever its budget
}

// A Finding is something to do, and what it saves.
type Finding struct {
	Kind     string    `json:"kind"` // listing, unused, overlap, description or body
	Skills   []string  `json:"skills"`
	Message  string    `json:"message"`
	Saves    int       `json:"saves"` // a request, this is how far the report's AlwaysOn would fall
	Per      string    `json:"per"`   // request or use
	Sections []Section `json:"sections,omitempty"`

	SavesByAgent map[string]int `json:"saves_by_agent,omitempty"` // a request, by ID
}

// A Section is a part of a body, under one heading.
type Section struct {
	Heading string `json:"heading"`
	Line    int    `json:"line"`
	Tokens  int    `json:"tokens"`
}
