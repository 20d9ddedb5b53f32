// Package record condenses a conversation to what was said, run and written.
//
// Start with [Condense]. It guesses at no meaning: it keeps, shortens and
// scrubs by rule. [Record.Parts] writes the result out for a model.
package record

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// How much is kept, in bytes.
const (
	longestResult  = 240
	longestError   = 900
	longestCommand = 8000

	longestChangedFile = 8000
)

// A Record is one conversation, scrubbed of secrets, e-mail addresses and home
// paths. Paths in the agent's folder are relative.
type Record struct {
	ID     string // the agent's own, else the name of the file
	Hash   string
	Title  string
	Format string
	Time   time.Time // of the first entry that has one

	Entries []Entry
	Files   []File
	Skills  []string // that were used
	Skipped string   // what could not be read, as a sentence
}

// A Kind is what an entry holds.
type Kind int

// The kinds of entry.
const (
	User    Kind = iota // all that the person typed in one turn
	Agent               // the agent's prose
	Command             // a shell command
	Tool                // any other call, in a line
)

// An Entry is one turn or one call.
type Entry struct {
	Kind Kind
	Line int // in the transcript
	Text string

	Outcome  transcript.Outcome
	ExitCode int
	Result   string // the start of the output, which is untrusted
	Cut      bool   // Text is only the start of a command
	Routine  bool   // the call read or changed a file

	Deliverable bool // the agent's text is the job's result
}

// A File is one that the agent wrote, as it finally stood.
type File struct {
	Path    string
	Line    int
	Created bool
	Whole   bool // otherwise Content holds only the passages that are known
	Private bool // it is a credential file or an agent's own, and has no Content
	Content string
}

// Condense keeps every user turn whole, the agent's text, each call with its
// status and the start of its result, and each file that was written.
func Condense(c *transcript.Conversation) *Record {
	r := &Record{
		ID:      text.Line(Scrub(cmp.Or(c.ID, filepath.Base(c.File)), "")),
		Hash:    c.Hash,
		Title:   text.Line(Scrub(c.Title, c.Dir)),
		Format:  c.Format,
		Skipped: c.Skipped(),
	}

	scrub := newScrubber(c.Dir)
	for _, event := range c.Events {
		r.Entries = append(r.Entries, entryOf(event, scrub))
		if r.Time.IsZero() {
			r.Time = event.Time
		}
	}

	r.MarkDeliverable()

	for _, written := range c.WrittenFiles() {
		r.Files = append(r.Files, fileOf(written, scrub))
	}

	for _, use := range c.Uses {
		if !use.Failed && !slices.Contains(r.Skills, use.Skill) {
			r.Skills = append(r.Skills, use.Skill)
		}
	}
	return r
}

func entryOf(event transcript.Event, scrub *scrubber) Entry {
	switch event.Kind {
	case transcript.User:
		return Entry{Kind: User, Line: event.Line, Text: Scrub(event.Text, scrub.dir)}
	case transcript.Assistant:
		return Entry{Kind: Agent, Line: event.Line, Text: Scrub(event.Text, scrub.dir)}
	}

	call := event.Call
	entry := Entry{Kind: Tool, Line: event.Line, Outcome: call.Outcome, ExitCode: call.ExitCode, Result: resultOf(call, scrub)}
	if call.Action == transcript.Run && call.Command != "" {
		entry.Kind = Command
		entry.Text = scrub.start(call.Command, longestCommand)
		entry.Cut = len(call.Command) > longestCommand
		return entry
	}

	entry.Routine = call.Action != transcript.Other
	entry.Text = text.Line(scrub.start(call.Tool+" "+cmp.Or(call.Path, call.Purpose), longestResult))
	return entry
}

func resultOf(call *transcript.Call, scrub *scrubber) string {
	switch {
	case fsx.InPrivatePath(filepath.ToSlash(Relative(call.Path, scrub.dir))) || slices.ContainsFunc(strings.Fields(call.Command), isCredentialFile):
		return ""
	case call.Outcome == transcript.Failed:
		return scrub.ends(call.Output, longestError) // the cause is often last
	case call.Action == transcript.Edit: // it only repeats the change
		return ""
	}
	return scrub.start(call.Output, longestResult)
}

func fileOf(written transcript.WrittenFile, scrub *scrubber) File {
	file := File{
		Path:    text.Line(filepath.ToSlash(scrub.whole(written.Path))),
		Line:    written.Line,
		Created: written.Created,
		Whole:   written.Whole,
	}

	// The rest of a long file of the project's says nothing about the job.
	if len(written.Content) > longestChangedFile && written.Passages != "" && written.Passages != written.Content {
		file.Whole, written.Content = false, written.Passages
	}

	file.Private = fsx.InPrivatePath(file.Path)
	if !file.Private {
		file.Content = scrub.whole(written.Content)
	}
	return file
}

func isCredentialFile(name string) bool {
	return strings.ContainsAny(name, "./_") && fsx.CredentialName(strings.Trim(name, `"';`), false)
}

// MarkDeliverable picks the job's result by length alone: the last reply that
// says much, and the full version that it may have amended just before.
func (r *Record) MarkDeliverable() {
	const substantial, recentTurns = 450, 4

	entries := r.Entries
	longest := 0
	for i, entry := range entries {
		entries[i].Deliverable = false
		if entry.Kind == Agent {
			longest = max(longest, len(entry.Text))
		}
	}

	wanted, turnsSince := min(longest/2, substantial), -1
	for i := len(entries) - 1; i >= 0 && turnsSince < recentTurns; i-- {
		entry := &entries[i]
		if entry.Kind == User && turnsSince >= 0 {
			turnsSince++
		}
		if entry.Kind != Agent || len(entry.Text) < wanted {
			continue
		}

		entry.Deliverable = true
		if turnsSince >= 0 {
			return
		}

		wanted, turnsSince = 2*len(entry.Text), 0
	}
}

// Exchanges counts the person's turns.
func (r *Record) Exchanges() int {
	turns := 0
	for _, entry := range r.Entries {
		if entry.Kind == User {
			turns++
		}
	}
	return turns
}

// Request is the person's first turn, or "".
func (r *Record) Request() string {
	for _, entry := range r.Entries {
		if entry.Kind == User {
			return entry.Text
		}
	}
	return ""
}
