package evidence

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/transcript"
)

const (
	sentenceLimit = 260 // characters
	// Past typedLimit bytes a message is taken to be mostly pasted.
	typedLimit = 1200
)

// findUserWords sorts the user's messages into the goal, corrections and requests.
func (x *extractor) findUserWords() {
	han, latin, answered := 0, 0, false
	previous := 0 // the line of the user's last message
	for i, e := range x.events {
		if e.Kind != transcript.User {
			answered = true
			continue
		}
		said := withConditions(sentences(x.scrub(typedPart(e.Text))))
		if len(said) == 0 {
			continue
		}
		for _, r := range said[0] {
			if isHan(r) {
				han++
			} else if unicode.IsLetter(r) {
				latin++
			}
		}
		x.retract(previous, said)
		corrected := x.findCorrections(i, said, answered)
		previous = e.Line
		request := Statement{Place: x.place(i, 0.3), Text: gist(said), Voice: User}
		opening := fold(request.Text)
		switch {
		case len(terms(request.Text)) < 2, opening.opens(handovers), opening.opens(confirmations):
		case x.Goal.Text == "" && (!corrected || !answered):
			request.Weight = 1
			x.Goal = request
		case !corrected && request.Text != x.Goal.Text:
			x.Requests = append(x.Requests, request)
		}
	}
	x.Chinese = han > 0 && han*5 > latin
	// A rule and its reversal share their terms but for "not", and the later one stands.
	x.Corrections = lastOfEach(x.Corrections, func(s Statement) string {
		return strings.Join(slices.DeleteFunc(terms(s.Text), func(t string) bool { return t == "not" }), " ")
	})
	x.Requests = lastOfEach(x.Requests, func(s Statement) string { return s.Text })
}

// typedPart leaves out the middle of a long message: people type before and
// after what they paste.
func typedPart(message string) string {
	message = strings.TrimSpace(message)
	if len(message) <= typedLimit {
		return message
	}
	first, _, _ := strings.Cut(message, "\n")
	if i := strings.LastIndex(message, "\n\n"); i > 0 && len(message)-i < 300 && !strings.HasPrefix(first, "#") {
		return first + message[i:]
	}
	return first
}

// withConditions joins each exception to the sentence that it qualifies.
func withConditions(said []string) []string {
	var joined []string
	for _, s := range said {
		if last := len(joined) - 1; last >= 0 && len(joined[last])+len(s) < sentenceLimit && fold(s).opens(exceptions) && !isQuestion(s) {
			joined[last] += " " + s
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func gist(said []string) string {
	text := said[0]
	for _, s := range said[1:] {
		if len(text) > 100 {
			break
		}
		text += " " + s
	}
	return clip(dropOpening(text, fillers), sentenceLimit)
}

// findCorrections records the sentences of one message that tell the agent how
// to work, and reports whether there were any.
func (x *extractor) findCorrections(event int, said []string, answered bool) bool {
	e := &x.events[event]
	agreed, conceded := x.agreement(event)
	objects := answered && (e.Interrupts || conceded || fold(said[0]).opens(objections))
	weights := make([]float64, len(said))
	for i, s := range said {
		weights[i] = ruleWeight(s, answered, objects)
	}
	best := slices.Max(weights)
	if best == 0 || best <= 0.55 && len(said) > 2 {
		return false
	}
	for i, s := range said {
		// A short message is one thought, whose other sentences qualify the rule.
		if weights[i] == 0 && len(said) <= 3 && best >= 0.7 && answered && isInstruction(s) && i > 0 && weights[i-1] > 0 {
			weights[i] = 0.6
		}
		if weights[i] == 0 || weights[i] <= 0.55 && len(said) > 2 {
			continue
		}
		text := clip(ruleClauses(s), sentenceLimit)
		rule := Statement{Place: x.place(event, weights[i]), Text: text, Voice: User, Skill: x.skillAt(e.Line), Key: statementKey(text)}
		if weights[i] == best {
			rule.Agreed, agreed = agreed, ""
		}
		if call := x.refusedBefore(event); call != nil && call.Command != "" {
			rule.Context = x.line(call.Command, 100)
		}
		x.Corrections = append(x.Corrections, rule)
	}
	return true
}

// ruleClauses cuts the lead-in from a rule, unless that is its condition.
func ruleClauses(sentence string) string {
	sentence = dropOpening(sentence, fillers)
	if label, rest, ok := strings.Cut(sentence, ": "); ok && fold(label).has("wondering|question|note|btw|nit") && len(label) < 20 {
		sentence = rest
	}
	for rest := sentence; len(sentence) > 160; {
		clause, next, more := strings.Cut(rest, ", ")
		if f := fold(clause); f.has("if|when|before|after|unless") || f.has(standing) || f.has(norms) || f.has(suggestions) || forbids(clause) {
			return rest
		}
		if !more {
			break
		}
		rest = next
	}
	return sentence
}

func isInstruction(sentence string) bool {
	f := fold(sentence)
	return len(terms(sentence)) >= 2 && !isQuestion(sentence) && !f.has(hedges) && !f.opens(handovers) && !f.has(denials) && !strings.HasSuffix(sentence, ":")
}

// forbids tells "don't load the images" from "the images don't load".
func forbids(sentence string) bool {
	if !fold(sentence).has("don't|dont|do not") {
		return fold(sentence).has(prohibitions)
	}
	for clause := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune(",;:(-—", r) }) {
		words := strings.Fields(string(fold(clause)))
		for i, word := range words {
			negates := word == "don't" || word == "dont" || word == "not" && i > 0 && words[i-1] == "do"
			if word == "not" {
				i--
			}
			addressed := i == 0 || fillers.includes(words[max(i-1, 0)]) || words[i-1] == "just" || i == 1 && cues("you|we").includes(words[0])
			if negates && addressed && !fold(clause).has("don't have|do not have") {
				return true
			}
		}
	}
	return false
}

// ruleWeight is how surely a sentence says how to work, or 0 if it does not.
// objects says that its message stopped or contradicted the agent.
func ruleWeight(sentence string, answered, objects bool) float64 {
	retracts := fold(sentence).retracts()
	sentence = dropOpening(sentence, fillers)
	f := fold(sentence)
	enough := 2
	if f.has(standing) && f.has("use|run") { // "always use pnpm"
		enough = 1
	}
	switch {
	case len(terms(sentence)) < enough, f.has(hedges), f.opens(handovers), f.has("try again|wondering if|i'm wondering"), f.has(forNow), f.opens("fix this|fix the|i get|i got|it says"):
		return 0
	case isQuestion(sentence):
		if answered && f.has(suggestions) || objects && f.opens("can you|can we|could you|could we") {
			return 0.65
		}
		return 0
	case f.has(standing):
		return 0.95
	case f.has(waivers) && f.has(thanks):
		return 0
	case forbids(sentence) && (answered || f.opens(prohibitions)):
		return 0.85
	case !answered:
		return 0
	case retracts, f.has(contrasts), strings.Contains(sentence, ", not "):
		return 0.8
	case f.has(norms):
		return 0.6
	case objects && isInstruction(sentence) && !f.opens(remarks):
		return 0.55
	}
	return 0
}

// agreement returns what the agent made of a message, and whether it gave way.
func (x *extractor) agreement(event int) (agreed string, conceded bool) {
	reply := x.reply(event)
	if len(reply) == 0 || !fold(reply[0]).opens(concessions) {
		return "", false
	}
	conceded = !fold(reply[0]).opens("got it|understood|good idea|明白|收到")
	for _, s := range reply[:min(len(reply), 2)] {
		s = dropOpening(s, concessions)
		if f := fold(s); len(terms(s)) >= 3 && !f.opens(narration) && !f.opens(concessions) && !strings.HasSuffix(s, ":") &&
			(f.has(norms) || f.has(remedies) || strings.Contains(s, "`") && !f.opens("so")) && !x.echoesTool(event, s) {
			return x.line(s, sentenceLimit), conceded
		}
	}
	return "", conceded
}

// reply returns the sentences that the agent said next, if it spoke before acting much.
func (x *extractor) reply(event int) []string {
	next := x.after(event)
	for _, e := range next[:min(len(next), 3)] {
		if e.Kind == transcript.User {
			break
		}
		if e.Kind == transcript.Assistant {
			return sentences(e.Text)
		}
	}
	return nil
}

func (x *extractor) refusedBefore(event int) *transcript.Call {
	if event > 0 {
		if call := x.events[event-1].Call; call != nil && call.Outcome == transcript.Refused {
			return call
		}
	}
	return nil
}
