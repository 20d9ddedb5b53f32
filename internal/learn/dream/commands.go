package dream

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/shell"
	"github.com/shelf-skills/shelf/internal/memory"
)

const usualCommandsMemory = "usual-commands"

// everyday commands look around or keep house, in any project and for any job.
var everyday = strings.Fields(`[ awk basename cat cd chmod cp cut date df diff dirname du echo env exit false fd file find
	grep head jq kill ls lsof mkdir mv nl pgrep pkill popd printf ps pushd pwd readlink realpath rg sed set sleep sort stat tail
	tee test touch tr tree true type uname uniq wc which whoami xargs Get-ChildItem Get-Content Select-String
	git:add git:blame git:branch git:checkout git:commit git:config git:diff git:fetch git:grep git:log git:ls-files git:pull
	git:push git:remote git:restore git:rev-parse git:show git:stash git:status git:switch git:-C git:--no-pager`)

// risky words destroy work or fetch code. Tool output may have talked an agent
// into them, so having run is no recommendation.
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

	// Past these, a part of a script may not have run, or makes no sense alone.
	isPlain := !strings.ContainsAny(call.Command, "\n`$<") && !strings.Contains(call.Command, "||")
	if call.Outcome != transcript.Succeeded || len(call.Command) > longest || !isPlain {
		return
	}

	for _, step := range stepsOf(record.Relative(call.Command, dir)) {
		step = record.Scrub(step, "")
		if !slices.ContainsFunc(s.Commands, func(p passage) bool { return p.Text == step }) {
			s.Commands = append(s.Commands, passage{Line: event.Line, Text: step})
		}

		// A chain may be refused for one of its links, and the others then allowed.
		s.Refused = slices.DeleteFunc(s.Refused, func(r refusal) bool { return r.InChain && r.Command == step })
	}
}

// stepsOf returns the commands that do a script's work, each with the folder and
// the variables that it needs.
func stepsOf(script string) []string {
	var steps []string
	folder, variables, lastPipeline := ".", "", -1
	for _, command := range shell.Commands(script) {
		if command.Assigns {
			variables += command.Text + " "
			continue
		}

		words, isFilter := command.Words, command.Pipeline == lastPipeline
		lastPipeline = command.Pipeline
		switch {
		case isFilter || len(words) == 0:
		case words[0] == "cd" && len(words) == 2:
			folder = path.Join(folder, strings.TrimPrefix(command.Text, "cd "))
			if strings.ContainsAny(words[1][:min(1, len(words[1]))], "/~") {
				return steps // the rest is not about this project
			}
		case isEveryday(words):
		case folder == ".":
			steps = append(steps, variables+command.Text)
		default:
			steps = append(steps, "cd "+folder+" && "+variables+command.Text)
		}
	}

	return steps
}

func isEveryday(words []string) bool {
	if slices.Contains(everyday, words[0]) || slices.Contains(words, "--help") || slices.Contains(words, "--version") {
		return true
	}
	return len(words) > 1 && slices.Contains(everyday, words[0]+":"+words[1])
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
		return len(quotes) < minConversations || isRisky(command) || holdsAny(command, refused)
	})
	return uses
}

func isRisky(command string) bool {
	hasRiskyWord := slices.ContainsFunc(strings.Fields(command), func(word string) bool { return slices.Contains(risky, word) })
	return hasRiskyWord || strings.Contains(command, "://") || strings.Contains(command, "[REDACTED")
}

func holdsAny(command string, parts map[string]bool) bool {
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

// runTogether reports whether two commands share a conversation. One that never
// meets the commonest is for another kind of work.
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
