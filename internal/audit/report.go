package audit

import "github.com/shelf-skills/shelf/index"

// Options say what to audit.
type Options struct {
	Root, Home string // without Home, only the project is read
	Window     int    // in tokens; 0 means 200,000
}

// A Report is what a project's skills cost, in o200k tokens.
type Report struct {
	Window      int            `json:"window"`
	AlwaysOn    int            `json:"always_on"` // the index lines of listed skills
	Skills      []Skill        `json:"skills"`    // dearest first
	UnknownUses map[string]int `json:"unknown_uses"`
	Agents      []Agent        `json:"agents"`
	Warnings    []string       `json:"warnings,omitempty"`
}

// A Skill is one skill's cost.
type Skill struct {
	Name     string       `json:"name"`
	Scope    string       `json:"scope"` // project or user
	Path     string       `json:"path"`
	Shelved  bool         `json:"shelved"`
	AlwaysOn int          `json:"always_on"`
	Tokens   index.Tokens `json:"tokens"`
	Uses     int          `json:"uses"`
}

// An Agent is one agent's listing, in characters.
type Agent struct {
	ID         string   `json:"id"`
	Name       string   `json:"name"`
	Characters int      `json:"characters"` // of these skills' lines
	Listing    int      `json:"listing"`    // with the agent's own skills
	Budget     int      `json:"budget"`
	Dropped    []string `json:"dropped"`  // listed without a description
	Shadowed   []string `json:"shadowed"` // project skills hidden by the user's
}
