// Package evidence finds, in code, what a conversation shows.
//
// Start with [Extract]. Everything in the result has its place in the
// transcript, and is scrubbed of secrets, home paths and e-mail addresses. Tool
// output never becomes a rule or a command.
package evidence

import "time"

// Evidence is what one conversation shows.
type Evidence struct {
	Conversation string    `json:"conversation"` // its ID, else its file's name
	Hash         string    `json:"hash"`
	Title        string    `json:"title,omitempty"`
	Time         time.Time `json:"time,omitzero"`
	Chinese      bool      `json:"chinese,omitempty"` // the user writes in Chinese

	Goal        Statement   `json:"goal"`
	Requests    []Statement `json:"requests,omitempty"`    // what else the user asked for
	Corrections []Statement `json:"corrections,omitempty"` // and standing instructions, in the user's words
	Commands    []Command   `json:"commands,omitempty"`    // that worked, in the order of the job
	Failures    []Failure   `json:"failures,omitempty"`
	Facts       []Statement `json:"facts,omitempty"`
	Rejected    []Rejection `json:"rejected,omitempty"`
	Files       []string    `json:"files,omitempty"`  // that were changed
	Skills      []string    `json:"skills,omitempty"` // that were used
}

// A Voice is whose word a statement rests on.
type Voice string

// The voices, most trusted first.
const (
	User      Voice = "user"
	Assistant Voice = "assistant"
	Tool      Voice = "tool" // untrusted
)

// A Place is where an item is in the transcript.
type Place struct {
	ID    string `json:"id"` // short, and unique in one Evidence
	Line  int    `json:"line"`
	Event string `json:"event,omitempty"` // the same in a resumed copy of the conversation
	// Weight is from 0 to 1: how much the item is worth keeping.
	Weight float64 `json:"weight"`
}

// A Statement is something that was said.
type Statement struct {
	Place
	Text    string `json:"text"`
	Voice   Voice  `json:"voice"`
	Context string `json:"context,omitempty"` // what it answered, where it cannot stand alone
	Agreed  string `json:"agreed,omitempty"`  // what the agent took a correction to mean
	Skill   string `json:"skill,omitempty"`   // the skill that was in use
	Key     string `json:"key,omitempty"`     // the same for statements that say the same
}

// A Command is a shell command that worked.
type Command struct {
	Place
	Command  string `json:"command"`
	Purpose  string `json:"purpose,omitempty"`
	Runs     int    `json:"runs"`
	Verifies bool   `json:"verifies,omitempty"` // it checks the work
}

// A Failure is a command that failed, with what mended it.
type Failure struct {
	Place
	Command    string `json:"command"`
	Error      string `json:"error"` // a line of tool output
	ErrorLine  int    `json:"error_line"`
	Fix        string `json:"fix,omitempty"`         // in words
	FixCommand string `json:"fix_command,omitempty"` // what worked in its place, or before it
	Key        string `json:"key"`                   // the same for one failure in two conversations
}

// A Rejection is an approach that was refused or replaced.
type Rejection struct {
	Place
	Approach string `json:"approach,omitempty"`
	Command  string `json:"command,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Voice    Voice  `json:"voice"`
}
