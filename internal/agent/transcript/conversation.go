// Package transcript reads agents' conversations, in any format that it knows,
// into one type.
//
// Start with [ReadFile]. The format is told by content, and input is streamed.
// Only what a person typed becomes a [User] event, and tool output is kept apart
// in [Call.Output], because it is untrusted.
package transcript

import "time"

// A Conversation is one chat between a person and an agent.
type Conversation struct {
	Format string // an agent's ID, or another source such as "chatgpt" or "text"
	ID     string // the producer's own, if it has one
	Title  string
	File   string // where it was read from
	Hash   string // "sha256:" and the digest of the whole input
	Dir    string // the folder that the agent worked in

	Events  []Event
	Uses    []Use
	Unknown int // records of a kind that the reader does not know
	Damaged int // those of Unknown that are cut, garbled or too large
	Dropped int // events left out to bound memory

	Requests int // calls to the model, each of which carried the skill listing

	// Listed has each skill that the agent's listing named, with the number of
	// requests made before that. It is nil if the transcript shows no listing.
	Listed map[string]int

	// Commands are slash commands that loaded no skill folder: built-in ones, or
	// skills in older versions, which only the installed names can tell apart.
	Commands []Use

	damagedAt, clippedAt lineList
}

// A Kind is who an event is from.
type Kind int

// The kinds of event.
const (
	User      Kind = iota // the person's own words
	Assistant             // the agent's prose
	Tool                  // a call, with its result
)

// An Event is one turn or one tool call.
type Event struct {
	Kind Kind
	ID   string    // the same in a resumed copy, where the format allows
	Line int       // of the file, where its text or its call is
	Time time.Time // zero if unknown
	Text string    // of a User or Assistant event
	// Interrupts marks words that stopped the agent, or came with refusing a call.
	Interrupts bool
	Call       *Call // of a Tool event
}

// An Action is what a tool call does, whatever its agent names the tool.
type Action int

// The actions.
const (
	Other Action = iota
	Run          // a shell command
	View         // reading or searching
	Edit         // writing or changing a file
)

// An Outcome is how a call ended.
type Outcome int

// The outcomes.
const (
	Unfinished Outcome = iota // no result, or cancelled by the harness
	Succeeded
	Failed
	Refused // by the person; it never ran
)

// A Call is one use of a tool.
type Call struct {
	Tool    string
	Action  Action
	Command string // of a Run
	Purpose string // what the agent said that it was for, or else a short form of its input
	Path    string // of a View or an Edit
	Skill   string // that it asks shelf's MCP server for

	Outcome    Outcome
	ExitCode   int    // 0 if unknown
	Output     string // clipped to its start and its end
	OutputLine int

	// These stay as they were recorded until [Conversation.WrittenFiles] needs them.
	input   string // of an Edit or a question: JSON, a patch or a passage
	shown   string // a file's text as it was read, or the JSON result of an Edit
	dir     string // where it ran, if that is recorded
	partial bool   // a View of some lines only
}

// A Use is one invocation of a skill.
type Use struct {
	Skill    string
	ID       string // as for [Event.ID]
	Line     int
	Time     time.Time
	ByUser   bool
	Inferred bool // from a read of its SKILL.md, not an explicit call
	Failed   bool // the agent knew no such skill, or the person refused it
}
