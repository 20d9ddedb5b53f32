package evidence

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// explainRefusal records the steps that the user stopped and that never ran afterwards.
func (x *extractor) explainRefusal(index int, histories map[string]*history) {
	r := x.runs[index]
	var reason string
	if next := x.after(r.event); len(next) > 0 && next[0].Kind == transcript.User {
		for _, s := range sentences(x.scrub(typedPart(next[0].Text))) {
			if reason == "" && ruleWeight(s, true, true) > 0 {
				reason = clip(dropOpening(s, fillers), sentenceLimit)
			}
		}
	}
	if reason == "" { // the user may only have wanted the keyboard
		return
	}
	// Of several steps, the reason is about those that it names.
	named := slices.DeleteFunc(slices.Clone(r.steps), func(s step) bool {
		return shared(terms(strings.Join(s.words[1:], " ")), terms(reason)) == 0
	})
	if len(named) == 0 {
		named = r.steps
	}
	for _, s := range named {
		if h := histories[s.key]; h.lastGood < index {
			x.withdraw(h, s, x.place(r.event, 0.8), reason)
		}
	}
}

// withdrawForbidden marks the commands that worked, but that the user ruled out afterwards.
func (x *extractor) withdrawForbidden(all []*history) {
	rules := map[string]Statement{}
	for _, rule := range x.Corrections {
		if name := forbiddenName(rule.Text); name != "" {
			rules[name] = rule
		}
	}
	for _, h := range all {
		if h.lastGood < 0 {
			continue
		}
		event, words := x.runs[h.lastGood].event, h.step.words
		_, answer := x.nextMessage(event)
		for from := range words {
			for to := from + 1; to <= min(len(words), from+4) && !h.withdrawn; to++ {
				rule, ok := rules[strings.ToLower(strings.Join(words[from:to], " "))]
				// An argument says less than a program does, so it counts only in the very next message.
				if ok && x.events[event].Line < rule.Line && (from == 0 || rule.Line == answer.Line) {
					x.withdraw(h, h.step, rule.Place, rule.Text)
				}
			}
		}
	}
}

func (x *extractor) withdraw(h *history, s step, at Place, reason string) {
	h.withdrawn = true
	x.Rejected = append(x.Rejected, Rejection{Place: at, Command: x.scrub(s.text), Reason: reason, Voice: User})
}

// forbiddenName returns "npm install" for "never run npm install here".
func forbiddenName(rule string) string {
	for cue := range strings.SplitSeq(string(bans), "|") {
		_, rest, found := strings.Cut(strings.ToLower(rule), cue)
		if !found {
			continue
		}
		rest = strings.TrimLeft(rest, " `")
		if end := strings.IndexFunc(rest, func(r rune) bool { return r > '~' || strings.ContainsRune("`,;!?", r) }); end >= 0 {
			rest = rest[:end]
		}
		words := strings.Fields(strings.TrimSuffix(rest, "."))
		if end := slices.IndexFunc(words, cues("here|in|on|for|to|again|anymore|directly|because|and|or|-").includes); end >= 0 {
			words = words[:end]
		}
		return strings.Join(words, " ")
	}
	return ""
}
