package dream

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/shell"
	"github.com/shelf-skills/shelf/internal/memory"
)

const usualCommandsMemory = "usual-commands"

// housekeeping commands change things, but in the same way for any project and job.
// They add to those that [shell.Command.OnlyLooks] knows.
var (
	housekeeping    = strings.Fields("chmod cp exit kill mkdir mv pkill popd pushd set tee touch")
	gitHousekeeping = strings.Fields("add checkout commit config fetch pull push restore stash switch -C --no-pager")
)

// risky lists words that destroy work or fetch code. A command with one is never
// recommended, since tool output may have talked the agent into running it.
var risky = strings.Fields("curl wget sudo eval rm --force --hard --no-verify")

// A refusal is a simple command of a call that the person refused.
type refusal struct {
	Command string `json:"command"`
	InChain bool   `json:"in_chain,omitempty"`
}

// addCall notes the simple commands of a call that worked or was refused.
func (s *Source) addCall(event transcript.Event, dir string) {
	const longest = 300 // bytes; a longer script is written for one occasion

	call := event.Call
	if call.Action != transcript.Run {
		return
	}

	if call.Outcome == transcript.Refused {
		commands := shell.Commands(record.Scrub(call.Command, dir))
		for _, command := range commands {
			s.Refused = append(s.Refused, refusal{Command: command.Text, InChain: len(commands) > 1})
		}
		return
	}

	// In a script with any of these, a command may not have run, or may depend on the
	// rest.
	isPlain := !strings.ContainsAny(call.Command, "\n`$<") && !strings.Contains(call.Command, "||")
	if call.Outcome != transcript.Succeeded || len(call.Command) > longest || !isPlain {
		return
	}

	for _, step := range stepsOf(record.Relative(call.Command, dir)) {
		step = record.Scrub(step, "")
		if !slices.ContainsFunc(s.Commands, func(p passage) bool { return p.Text == step }) {
			s.Commands = append(s.Commands, passage{Line: event.Line, Text: step})
		}

		// A command that was refused as part of a chain, and later ran, was not the reason for
		// the refusal.
		s.Refused = slices.DeleteFunc(s.Refused, func(r refusal) bool { return r.InChain && r.Command == step })
	}
}

// recurringCommands returns where each command worked, once for each thread, for
// those that recur and are fit to recommend.
func recurringCommands(threads []thread) map[string][]Quote {
	uses := map[string][]Quote{}
	refused := map[string]bool{}
	for _, t := range threads {
		counted := map[string]bool{}
		for _, s := range t {
			for _, command := range s.Commands {
				if !counted[command.Text] {
					counted[command.Text] = true
					uses[command.Text] = append(uses[command.Text], Quote{s.File, command.Line, command.Text})
				}
			}
			for _, r := range s.Refused {
				refused[r.Command] = true
			}
		}
	}

	maps.DeleteFunc(uses, func(command string, quotes []Quote) bool {
		return len(quotes) < minConversations || isRisky(command) || containsAny(command, refused)
	})
	return uses
}

func isRisky(command string) bool {
	hasRiskyWord := slices.ContainsFunc(strings.Fields(command), func(word string) bool { return slices.Contains(risky, word) })
	return hasRiskyWord || strings.Contains(command, "://") || strings.Contains(command, "[REDACTED")
}

func containsAny(command string, parts map[string]bool) bool {
	for part := range parts {
		if strings.Contains(" "+command+" ", " "+part+" ") {
			return true
		}
	}
	return false
}

// usualCommands proposes one memory of the commonest commands that the project
// does not name yet.
func (k *knowledge) usualCommands(threads []thread) ([]Proposal, error) {
	const mostCommands, rarestShare = 6, 3

	uses := recurringCommands(threads)
	ranked := slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(len(uses[b])-len(uses[a]), strings.Compare(a, b))
	})

	var commands []string
	for _, command := range ranked[:min(len(ranked), mostCommands)] {
		isUsual := len(uses[command])*rarestShare >= len(uses[ranked[0]])
		if isUsual && runTogether(uses[command], uses[ranked[0]]) && !k.mentions(command) {
			commands = append(commands, command)
		}
	}

	if len(commands) == 0 {
		return nil, nil
	}

	inline := "`" + strings.Join(commands, "`, `") + "`"
	list := "- `" + strings.Join(commands, "`\n- `") + "`\n"
	target, content, err := k.store.Render(memory.Draft{
		Name:        usualCommandsMemory,
		Description: "Commands often run in this project: " + inline,
		Body:        "Commands often run in this project, the commonest first:\n\n" + list,
	})

	if err != nil {
		return nil, err
	}
	if existing, ok := k.read(target); ok {
		content = []byte(strings.TrimRight(existing.text, "\n") + "\n" + list)
	}

	p := newProposal(KindProcedure, inline, "Remember the commands that conversations keep running: "+inline)
	p.Conversations = len(uses[commands[0]])
	for round := range minConversations {
		for _, command := range commands {
			p.Evidence = append(p.Evidence, bareCommand(uses[command][round]))
		}
	}

	err = p.Change(k.root, target, content)
	return []Proposal{p}, err
}

// runTogether reports whether two commands ran in the same transcript. A command that
// never runs with the commonest one belongs to another kind of work.
func runTogether(a, b []Quote) bool {
	return slices.ContainsFunc(a, func(q Quote) bool {
		return slices.ContainsFunc(b, func(other Quote) bool { return other.File == q.File })
	})
}

// bareCommand drops the folder that [stepsOf] put first, to quote only what was typed.
func bareCommand(q Quote) Quote {
	if _, command, found := strings.Cut(q.Quote, " && "); found && strings.HasPrefix(q.Quote, "cd ") {
		q.Quote = command
	}
	return q
}
