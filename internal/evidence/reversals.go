package evidence

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// retracts takes 算了 only as a clause of its own, since it also ends words such as 计算了.
func (f folded) retracts() bool {
	return f.has(retractions) || slices.Contains(strings.Fields(string(f)), "算了")
}

// retract drops the rule that a message takes back: the one that it names, or
// else the closest in the user's previous message, which is at that line.
func (x *extractor) retract(previous int, said []string) {
	for _, sentence := range said {
		f := fold(sentence)
		if !f.retracts() && !f.has(clarifications) || f.has(forNow) {
			continue
		}
		about, since, bans := Terms(strings.Join(said, " ")), previous, StanceOf(sentence).Bans
		if named := Terms(forbiddenName(sentence)); f.has("wrong about") && len(named) > 0 {
			about, since = named, 0
		} else if !f.retracts() {
			about = bans
		}
		closest, most := -1, 0
		for i := max(0, len(x.Corrections)-lookAhead); i < len(x.Corrections); i++ {
			rule := x.Corrections[i]
			stance := StanceOf(rule.Text)
			if n := shared(stance.All, about); rule.Line >= since && n > 0 && n >= most && shared(stance.Bans, bans) == 0 {
				closest, most = i, n
			}
		}
		if closest >= 0 {
			x.Corrections = slices.Delete(x.Corrections, closest, closest+1)
		}
		return
	}
}

// withdrawRedone marks each command that worked, drew an objection, and was
// then run differently in just the way that the objection named.
func (x *extractor) withdrawRedone(histories map[string]*history) {
	for i, r := range x.runs {
		at, message := x.nextMessage(r.event)
		if at < 0 || r.outcome != transcript.Succeeded {
			continue
		}
		typed := clip(typedPart(message.Text), typedLimit)
		if f := fold(typed); !f.opens(objections) && !f.retracts() && !f.has(contrasts) || f.has(additions) {
			continue
		}
		named := terms(typed)
		for _, old := range r.steps {
			h := histories[old.key]
			if h.withdrawn || h.lastGood != i || !x.redone(i, at, old, named) {
				continue
			}
			if said := sentences(x.scrub(typed)); len(said) > 0 {
				x.withdraw(h, h.step, x.place(at, 0.8), gist(said))
			}
		}
	}
}

// redone reports whether the agent answered the message at an event by running
// old with other arguments, and the message names the change.
func (x *extractor) redone(index, at int, old step, named []string) bool {
	end, _ := x.nextMessage(at)
	before := terms(strings.Join(old.words, " "))
	for _, r := range x.runs[index+1 : min(len(x.runs), index+1+lookAhead)] {
		if r.event < at || r.outcome != transcript.Succeeded {
			continue
		}
		if r.event > at+lookAhead || end >= 0 && r.event > end {
			break
		}
		for _, s := range r.steps {
			after := terms(strings.Join(s.words, " "))
			kept := shared(before, after)
			if s.name() != old.name() || kept == len(before) || kept*2 < len(before) {
				continue
			}
			if slices.ContainsFunc(named, func(term string) bool { return slices.Contains(before, term) != slices.Contains(after, term) }) {
				return true
			}
		}
	}
	return false
}
