package evidence

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/rank"
	"github.com/shelf-skills/shelf/internal/transcript"
)

// focus keeps the turns that are about a topic. A turn is a request and all
// that follows, with the user's short replies and interruptions, up to the next.
func focus(events []transcript.Event, topic string) []transcript.Event {
	if strings.TrimSpace(topic) == "" {
		return events
	}
	var turns [][]transcript.Event
	start := 0
	for i, e := range events {
		if i > start && e.Kind == transcript.User && !continuesTurn(e) {
			turns, start = append(turns, events[start:i]), i
		}
	}
	turns = append(turns, events[start:])

	docs := make([]rank.Document, len(turns))
	for i, turn := range turns {
		var asked, done strings.Builder
		for _, e := range turn {
			switch {
			case e.Kind == transcript.User:
				asked.WriteString(e.Text + "\n")
			case e.Call != nil:
				done.WriteString(e.Call.Command + " " + e.Call.Path + "\n")
			default:
				done.WriteString(e.Text + "\n")
			}
		}
		docs[i] = rank.Document{Summary: asked.String(), Body: done.String()}
	}
	matches := rank.Build(docs).Search(topic)
	wanted := make([]bool, len(turns))
	for _, m := range matches {
		wanted[m.Doc] = m.Score >= 0.4*matches[0].Score
	}
	var kept []transcript.Event
	for i, turn := range turns {
		if wanted[i] {
			kept = append(kept, turn...)
		}
	}
	return kept
}

func continuesTurn(e transcript.Event) bool {
	said := fold(e.Text)
	return e.Interrupts || said.opens(objections) || said.opens(confirmations) || len(terms(e.Text)) < 2
}
