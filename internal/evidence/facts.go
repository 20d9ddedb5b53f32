package evidence

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// findFacts keeps the causes and behaviours that the agent stated without doubt.
func (x *extractor) findFacts() {
	for i, e := range x.events {
		if e.Kind != transcript.Assistant || !fold(e.Text).has(findings) || x.disputed(i) {
			continue
		}
		said := sentences(e.Text)
		for j, s := range said {
			if !fold(s).has(findings) {
				continue
			}
			s = dropOpening(s, findings)
			if len(terms(s)) < 6 && j+1 < len(said) { // it only announces the finding
				s = said[j+1]
			}
			if f := fold(s); len(terms(s)) < 7 || f.has(guesses) || f.has(narration) || f.has("i|my") || f.opens("i see") || isQuestion(s) || strings.HasSuffix(s, ":") || x.echoesTool(i, s) {
				continue
			}
			text := x.line(s, sentenceLimit)
			x.Facts = append(x.Facts, Statement{Place: x.place(i, 0.4), Text: text, Voice: Assistant, Key: statementKey(text)})
			break
		}
	}
	x.Facts = lastOfEach(x.Facts, func(s Statement) string { return s.Key })
}

// disputed reports whether the user's next words go against an event.
func (x *extractor) disputed(event int) bool {
	_, message := x.nextMessage(event)
	said := fold(clip(message.Text, 200))
	return message.Interrupts || said.opens(objections) || said.has(denials)
}

// echoesTool reports whether the agent's sentence repeats six words in a row of
// recent tool output, which would let that output speak in the agent's voice.
func (x *extractor) echoesTool(event int, sentence string) bool {
	const span = 6
	words := strings.Fields(string(fold(clip(sentence, sentenceLimit))))
	for _, e := range x.events[max(0, event-4) : event+1] {
		if e.Call == nil {
			continue
		}
		output := string(fold(e.Call.Output))
		for i := 0; i+span <= len(words); i++ {
			if strings.Contains(output, strings.Join(words[i:i+span], " ")) {
				return true
			}
		}
	}
	return false
}
