package transcript

import (
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/agent/replay"
)

// A WrittenFile is a file that the agent wrote or changed, as it finally stood.
type WrittenFile = replay.File

// WrittenFiles replays the changes that took effect, and returns the files in
// order of last change. Paths have forward slashes, and are untrusted.
//
// A file keeps at most 1 MiB, and all keep 16 MiB, the latest first. One that is
// cut is not Whole, and [Conversation.Skipped] says so.
func (c *Conversation) WrittenFiles() []WrittenFile {
	files, _ := c.replayCalls()
	return files
}

func (c *Conversation) replayCalls() (files []WrittenFile, overLimit lineList) {
	r := replay.New(clip, overLimit.add)
	resultsOptional := slices.Contains([]string{agent.Cursor, "text", "chatgpt", "claude-ai"}, c.Format)

	for _, e := range c.Events {
		call := e.Call
		if call == nil {
			continue
		}

		r.MoveTo(e.Line, c.Dir, call.dir)
		recorded := &replay.Call{
			Tool:    call.Tool,
			Command: call.Command,
			Path:    call.Path,
			Input:   call.input,
			Output:  call.Output,
			Shown:   call.shown,
			Partial: call.partial,
		}

		done := call.Outcome == Succeeded || (call.Outcome == Unfinished && resultsOptional)
		stoppedPartWay := (call.Outcome == Failed && call.ExitCode != 0) || (call.Outcome == Unfinished && call.Output != "")
		switch {
		case call.Action == Run && (done || stoppedPartWay):
			r.Shell(recorded, !done)
		case call.Action == Edit && done:
			r.Edit(recorded)
		case call.Action == View && done && call.Path != "":
			r.View(recorded)
		}
	}

	files = r.Files()
	return files, overLimit
}
