package distill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/transcript"
)

// messagePrefix starts the ID of a message, and of no other evidence.
const messagePrefix = "msg"

// WithMessages returns ev with what the user and the assistant wrote. Code
// picks sentences; a writer also needs what they answered and what came of
// them. Messages are the first thing that a small window leaves out.
func WithMessages(ev *evidence.Evidence, c *transcript.Conversation) *evidence.Evidence {
	const mostEvents, userRunes, closingRunes, passingRunes = 2000, 700, 1200, 350
	wider := *ev
	wider.Requests = slices.Clone(ev.Requests)
	events := c.Events[max(0, len(c.Events)-mostEvents):]
	printed := map[string]bool{}
	for i, event := range events {
		message := evidence.Statement{Voice: evidence.Assistant}
		switch {
		case event.Call != nil:
			for _, run := range wordRuns(event.Call.Output) {
				printed[run] = true
			}
			continue
		case event.Kind == transcript.User:
			message.Voice, message.Text, message.Weight = evidence.User, excerpt(event.Text, c.Dir, userRunes), 0.9
		case i+1 == len(events) || events[i+1].Kind == transcript.User:
			message.Text, message.Weight = excerpt(ownWords(event.Text, printed), c.Dir, closingRunes), 0.6
		default:
			message.Text = excerpt(ownWords(event.Text, printed), c.Dir, passingRunes)
			message.Weight = 0.5 * float64(min(len(message.Text), passingRunes)) / passingRunes
		}
		message.ID, message.Line = fmt.Sprint(messagePrefix, len(wider.Requests)-len(ev.Requests)+1), event.Line
		wider.Requests = append(wider.Requests, message)
	}
	return &wider
}

// ownWords leaves out the lines in which the assistant repeats a tool, so that
// an echo does not make tool output trusted.
func ownWords(message string, printed map[string]bool) string {
	return strings.Join(slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool {
		return slices.ContainsFunc(wordRuns(line), func(run string) bool { return printed[run] })
	}), "\n")
}

func wordRuns(s string) []string {
	const length = 6
	words := strings.Fields(strings.ToLower(s))
	for i, word := range words {
		words[i] = strings.Trim(word, "`*\"'.,:;!")
	}
	var runs []string
	for i := 0; i+length <= len(words); i++ {
		runs = append(runs, strings.Join(words[i:i+length], " "))
	}
	return runs
}

// excerpt scrubs before it cuts, since half a secret is not recognised.
func excerpt(message, dir string, limit int) string {
	if len(dir) > 1 {
		message = strings.ReplaceAll(message, dir+"/", "")
	}
	runes := []rune(strings.Join(strings.Fields(secret.Scrub(message)), " "))
	if len(runes) > limit {
		return string(runes[:limit*2/3]) + " … " + string(runes[len(runes)-limit/3:])
	}
	return string(runes)
}
