package distill

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/record"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/shell"
)

// A verdict is what the conversations show of one simple command. A higher one
// overrides a lower.
type verdict int

const (
	neverSeen verdict = iota
	typedByUser
	onlyFailed
	ran
)

// wordSeparator joins a command's words into one string.
const wordSeparator = "\x1f"

// A commandLog is the simple commands of conversations, raw and scrubbed.
type commandLog struct {
	verdicts map[string]verdict
	prose    []string // the words of each line that the user typed, outside code
	files    []string // what the agent wrote
}

func commandLogOf(conversations []*transcript.Conversation) *commandLog {
	h := &commandLog{verdicts: map[string]verdict{}}

	var failed []failure
	done := map[string]bool{}
	for _, c := range conversations {
		for _, event := range c.Events {
			call := event.Call
			switch {
			case event.Kind == transcript.User:
				for _, form := range spellings(event.Text, c.Dir) {
					h.addTyped(form)
				}
			case call == nil || call.Action != transcript.Run:
			case call.Outcome == transcript.Refused || call.Outcome == transcript.Failed:
				failed = append(failed, failure{call, c.Dir})
			case !done[call.Command]:
				done[call.Command] = true
				for _, form := range spellings(call.Command, c.Dir) {
					h.addKnown(commandsOf(form))
				}
			}
		}

		for _, file := range c.WrittenFiles() {
			h.files = append(h.files, file.Content)
		}
	}

	h.addFailures(failed)
	return h
}

// spellings are the spellings in which a writer may have seen a text.
func spellings(raw, dir string) []string {
	relative := record.Relative(raw, dir)
	return slices.Compact([]string{raw, secret.Scrub(raw), relative, secret.Scrub(relative)})
}

// commandsOf returns a script's commands, and those that wrappers such as sudo,
// timeout or bash -c ran.
func commandsOf(script string) []shell.Command {
	commands := shell.Commands(script)
	for _, command := range commands {
		words := command.Words
		switch program := path.Base(words[0]); {
		case len(words) == 3 && strings.HasSuffix(program, "sh") && strings.HasSuffix(words[1], "c"):
			for _, inner := range shell.Commands(words[2]) {
				inner.Pipeline = command.Pipeline
				commands = append(commands, inner)
			}
		case len(words) > 2 && program == "timeout":
			commands = append(commands, shell.Command{Words: words[2:], Pipeline: command.Pipeline})
		case len(words) > 1 && slices.Contains([]string{"sudo", "nohup", "nice", "command"}, program):
			commands = append(commands, shell.Command{Words: words[1:], Pipeline: command.Pipeline})
		}
	}

	return commands
}

func keyOf(words []string) string {
	trimmed := make([]string, len(words))
	for i, word := range words {
		trimmed[i] = strings.TrimPrefix(word, "./")
	}
	return strings.Join(trimmed, wordSeparator)
}

func (h *commandLog) upgrade(command shell.Command, to verdict) {
	key := keyOf(command.Words)
	h.verdicts[key] = max(h.verdicts[key], to)
}

func (h *commandLog) addKnown(commands []shell.Command) {
	for _, command := range commands {
		h.upgrade(command, ran)
	}
}

type failure struct {
	*transcript.Call
	dir string
}

// addFailures records which commands of failed calls are to blame. In a failed script
// that is the last pipeline that never worked elsewhere, since those before it had to
// run first. In a refused script it is every command.
func (h *commandLog) addFailures(failures []failure) {
	var notBlamed []shell.Command
	done := map[string]bool{}
	for _, call := range failures {
		key := call.Command + wordSeparator + call.Output
		if done[key] {
			continue
		}

		done[key] = true

		for _, form := range spellings(call.Command, call.dir) {
			commands := commandsOf(form)
			blamed := -1
			for _, command := range commands {
				if h.verdicts[keyOf(command.Words)] != ran && !command.Assigns {
					blamed = max(blamed, command.Pipeline)
				}
			}

			for _, command := range commands {
				causedFailure := command.Pipeline == blamed && !exitIsAnswer(command, call.Call)
				if call.Outcome == transcript.Refused || causedFailure {
					h.upgrade(command, onlyFailed)
				} else {
					notBlamed = append(notBlamed, command)
				}
			}
		}
	}

	for _, command := range notBlamed {
		if h.verdicts[keyOf(command.Words)] != onlyFailed {
			h.upgrade(command, ran)
		}
	}
}

// exitIsAnswer reports a command that did its job although it exited with
// 1: a search that found nothing, files that differ, or a merge with conflicts.
func exitIsAnswer(command shell.Command, call *transcript.Call) bool {
	if call.ExitCode != 1 {
		return false
	}
	if command.Words[0] == "git" {
		return strings.Contains(call.Output, "CONFLICT") || slices.Contains(command.Words, "diff") || slices.Contains(command.Words, "grep")
	}
	return slices.Contains([]string{"grep", "rg", "diff", "cmp", "test", "["}, command.Words[0])
}

var codeSpan = lazy.Regexp("`+([^`\n]+)`+")

// addTyped takes code spans and whole lines as commands. The rest is kept as
// words, since people also type a command in the middle of a sentence.
func (h *commandLog) addTyped(turn string) {
	const longestParsed = 2000

	for line := range strings.Lines(strings.ReplaceAll(turn, "\\\n", " ")) {
		candidates := []string{strings.TrimPrefix(strings.TrimSpace(line), "$ ")}
		if strings.Contains(line, "`") {
			candidates = nil
			for _, span := range codeSpan().FindAllStringSubmatch(line, -1) {
				candidates = append(candidates, span[1])
			}
			line = codeSpan().ReplaceAllString(line, " ` ")
		}

		for _, candidate := range candidates {
			if len(candidate) > longestParsed {
				continue
			}
			for _, command := range shell.Commands(candidate) {
				h.upgrade(command, typedByUser)
			}
		}

		h.prose = append(h.prose, line)
	}
}

// verdictOn compares a command's words with each that was seen. A blank matches anything.
func (h *commandLog) verdictOn(command shell.Command) verdict {
	key := keyOf(command.Words)
	best := h.verdicts[key]

	if strings.ContainsAny(key, blank+"$") {
		withBlanks := patternOf(key)
		forSecrets := patternOf(variable().ReplaceAllString(key, blank))
		for other, verdict := range h.verdicts {
			// A variable may stand only where a credential or an address was taken out.
			wasScrubbed := strings.Contains(other, "[REDACTED:") || strings.Contains(other, "[EMAIL]")
			if verdict <= best {
				continue
			}
			if withBlanks.MatchString(other) || (wasScrubbed && forSecrets.MatchString(other)) {
				best = verdict
			}
		}
	}

	if best == neverSeen && h.said(command) {
		return typedByUser
	}
	return best
}

var variable = lazy.Regexp(`\$\w+|\$\{\w+\}`)

func patternOf(key string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(key, "?"))
	quoted = strings.ReplaceAll(quoted+wordSeparator, wordSeparator+blank+wordSeparator, "(?:"+wordSeparator+".*)?"+wordSeparator) // a whole word may be left out
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(strings.TrimSuffix(quoted, wordSeparator), blank, ".*") + "$")
}

// said reports whether a sentence of the user's holds the command, and no further flag after it.
func (h *commandLog) said(command shell.Command) bool {
	words := make([]string, len(command.Words))
	for i, word := range command.Words {
		words[i] = `["']?` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(word, "?")), blank, `\S+`) + `["']?`
	}

	end := `\s*$|[.,;:!?)](?:\s|$)|[^\x00-\x7F]`
	if len(words) > 1 { // one word alone may be any word of the sentence
		end += `|\s+[^\s-]`
	}

	sentence := regexp.MustCompile(`(?:^|[^\w./-])` + strings.Join(words, `\s+`) + `(?:` + end + `)`)
	program, _, _ := strings.Cut(command.Words[0], blank)
	return slices.ContainsFunc(h.prose, func(line string) bool { return strings.Contains(line, program) && sentence.MatchString(line) })
}

// wrote reports whether a file of the conversation holds the text, as a bundled copy of it will.
func (h *commandLog) wrote(command string) bool {
	literal, _, _ := strings.Cut(command, blank)
	return slices.ContainsFunc(h.files, func(content string) bool { return strings.Contains(content, literal) })
}
