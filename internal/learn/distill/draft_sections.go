package distill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/shell"
	"github.com/shelf-skills/shelf/internal/base/text"
)

func (w wording) turns(r *record.Record) section {
	s := section{heading: w.turnsHeading, reference: "references/messages.md", elsewhere: w.turnsElsewhere}

	number := 0
	for i, entry := range r.Entries {
		if entry.Kind != record.User {
			continue
		}

		number++

		if number == 1 {
			s.add(firstRequest, w.request+"\n"+fenced("text", entry.Text))
			continue
		}

		if question := r.Question(i); question != "" {
			s.add(questions, fmt.Sprintf(w.question, number)+"\n"+fenced("text", question))
		}

		s.add(turns, fmt.Sprintf(w.turn, number)+"\n"+fenced("text", entry.Text))
	}

	return s
}

func (w wording) files(bundled []bundledFile, all []record.File) section {
	const maxNamed = 20

	s := section{heading: w.filesHeading, reference: "references/files.md", elsewhere: w.filesElsewhere}

	var lines []string
	for _, file := range bundled {
		line := fmt.Sprintf(w.savedAs, file.Path, plainLine(file.original, 200))
		if !file.exact {
			line += w.changedSince
		}
		lines = append(lines, line)
	}

	if len(lines) > 0 {
		s.add(fileNames, w.filesLead+"\n\n"+strings.Join(lines, "\n")+"\n")
	}

	var changed []string
	for _, file := range all {
		if !file.Created && !file.Private {
			changed = append(changed, "`"+plainLine(file.Path, 200)+"`")
		}
	}

	if len(changed) > 0 {
		s.add(fileNames, fmt.Sprintf(w.changed, text.Some(changed, maxNamed))+"\n")
	}
	return s
}

// A ranCommand is a command that worked, at the last place where it did.
type ranCommand struct {
	record.Entry
	turn int
}

func (w wording) commands(r *record.Record, bundled []bundledFile) section {
	s := section{heading: w.commandsHeading, lead: w.commandsLead, fence: "sh", reference: "references/commands.md", elsewhere: w.commandsElsewhere}

	for _, command := range commandsThatWorked(r, bundled) {
		written := command.Text + "\n"
		if command.Outcome != transcript.Succeeded {
			written = w.unconfirmed + "\n" + written
		}

		priority := workingCommands
		switch {
		case onlyLooks(command.Text):
			priority = lookingCommands
		case strings.Count(command.Text, "\n") > 2:
			priority = longCommands
		}

		s.pieces = append(s.pieces, piece{priority: priority, text: written, label: fmt.Sprintf(w.afterTurn, command.turn)})
	}

	return s
}

// commandsThatWorked lists each once. Where an agent keeps no results at all, it lists those that ran.
func commandsThatWorked(r *record.Record, bundled []bundledFile) []ranCommand {
	const most = 1000

	hasResults := slices.ContainsFunc(r.Entries, func(e record.Entry) bool { return e.Outcome != transcript.Unfinished })

	var commands []ranCommand
	listed := map[string]bool{}
	turn := r.Exchanges()
	for _, entry := range slices.Backward(r.Entries) {
		if entry.Kind == record.User {
			turn--
		}

		worked := entry.Kind == record.Command && (entry.Outcome == transcript.Succeeded || !hasResults)
		if !worked || entry.Cut || listed[entry.Text] || len(commands) == most {
			continue
		}

		listed[entry.Text] = true

		if !strings.HasPrefix(entry.Text, "shelf distill") && !writesOneOf(entry.Text, bundled) {
			commands = append(commands, ranCommand{entry, max(turn, 1)})
		}
	}

	slices.Reverse(commands)
	return commands
}

// writesOneOf reports whether a command only writes a here-document to a file that the
// draft already bundles.
func writesOneOf(command string, bundled []bundledFile) bool {
	opening, _, _ := strings.Cut(command, "\n")
	if !strings.Contains(opening, "<<") {
		return false
	}

	namesOne := slices.ContainsFunc(bundled, func(file bundledFile) bool { return strings.Contains(opening, file.original) })
	return namesOne && !slices.ContainsFunc(shell.Commands(command), func(c shell.Command) bool {
		return !slices.Contains([]string{"cat", "tee", "mkdir", "chmod", "cd"}, c.Words[0])
	})
}

// onlyLooks reports whether a script only inspects things. Such commands are the first
// to be left out of a full body.
func onlyLooks(script string) bool {
	return !slices.ContainsFunc(shell.Commands(script), func(c shell.Command) bool { return !c.OnlyLooks() })
}

func (w wording) example(r *record.Record) section {
	s := section{heading: w.exampleHeading, lead: w.exampleLead, reference: "references/example.md", elsewhere: w.exampleElsewhere}
	for _, entry := range r.Entries {
		if entry.Deliverable {
			s.add(finalExample, fenced("text", entry.Text))
		}
	}
	return s
}
