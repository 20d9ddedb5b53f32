package evidence

import (
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// A run is a script that was tried, by the agent or, in a chat, by the user.
type run struct {
	event   int
	call    *transcript.Call
	outcome transcript.Outcome // as judged, which the exit status alone does not settle
	steps   []step
}

func (x *extractor) findRuns() {
	hasTools := slices.ContainsFunc(x.events, func(e transcript.Event) bool { return e.Call != nil && e.Call.Action == transcript.Run })
	for i, e := range x.events {
		call := e.Call
		if e.Kind == transcript.Assistant && !hasTools {
			call = x.suggested(i)
		}
		if call == nil || call.Action != transcript.Run {
			continue
		}
		if steps := splitScript(call.Command, x.dir); len(steps) > 0 {
			x.runs = append(x.runs, run{i, call, judge(call, steps), steps})
		}
	}
}

// suggested treats the shell code in a reply as a call, which ended as the user then said.
func (x *extractor) suggested(event int) *transcript.Call {
	next := x.after(event)
	if len(next) == 0 || next[0].Kind != transcript.User {
		return nil
	}
	call := &transcript.Call{Action: transcript.Run, Output: next[0].Text, OutputLine: next[0].Line}
	for i, block := range strings.Split(x.events[event].Text, "```") {
		language, code, _ := strings.Cut(block, "\n")
		if i%2 == 1 && cues("sh|bash|zsh|shell").includes(strings.TrimSpace(language)) {
			call.Command += strings.ReplaceAll("\n"+code, "\n$ ", "\n")
		}
	}
	opening, _, _ := strings.Cut(next[0].Text, "\n")
	switch said := fold(clip(opening, 200)); {
	case said.opens(confirmations), said.has(confirmations) && !said.has(denials):
		call.Outcome = transcript.Succeeded
	case said.has(denials):
		call.Outcome = transcript.Failed
	default:
		return nil
	}
	return call
}

func judge(call *transcript.Call, steps []step) transcript.Outcome {
	switch call.Outcome {
	case transcript.Failed:
		if strings.Contains(call.Output, "CONFLICT (") { // stopping for conflicts is part of a merge
			return transcript.Succeeded
		}
	case transcript.Succeeded:
		if steps[len(steps)-1].masked {
			for line := range strings.Lines(strings.ToLower(call.Output)) {
				if strings.HasPrefix(line, "error") || strings.HasPrefix(line, "fatal:") || strings.HasPrefix(line, "fail\t") || strings.Contains(line, "command not found") {
					return transcript.Failed
				}
			}
		}
	case transcript.Unfinished, transcript.Refused:
	}
	return call.Outcome
}

// A history is what became of one step over the conversation.
type history struct {
	step      step // as it last worked
	order     int
	successes int
	lastGood  int // index in runs, or -1
	withdrawn bool
}

// findCommands gathers the commands whose last state is good, and the failures
// and refusals on the way.
func (x *extractor) findCommands() {
	histories := map[string]*history{}
	var all []*history
	position := 0
	for i, r := range x.runs {
		for _, s := range r.steps {
			position += 2 // leaves room for a prerequisite
			h := histories[s.key]
			if h == nil {
				h = &history{order: position, lastGood: -1}
				histories[s.key], all = h, append(all, h)
			}
			if r.outcome == transcript.Succeeded {
				h.step, h.lastGood = s, i
				h.successes++
				if fold(s.name()).has(teardowns) {
					h.order = position
				}
			}
		}
	}
	mends := map[string]bool{}
	for i, r := range x.runs {
		switch r.outcome {
		case transcript.Failed:
			for _, s := range x.explainFailure(i, histories) {
				mends[s.key] = true
			}
		case transcript.Refused:
			x.explainRefusal(i, histories)
		case transcript.Succeeded, transcript.Unfinished:
		}
	}
	x.Failures = lastOfEach(x.Failures, func(f Failure) string { return f.Key })
	x.Rejected = lastOfEach(x.Rejected, func(r Rejection) string { return r.Command })

	x.withdrawForbidden(all)
	x.withdrawRedone(histories)

	slices.SortStableFunc(all, func(a, b *history) int { return a.order - b.order })
	for _, h := range all {
		if h.successes > 0 && !h.withdrawn {
			x.Commands = append(x.Commands, x.command(h, mends[h.step.key]))
		}
	}
}

func (x *extractor) command(h *history, mends bool) Command {
	r := x.runs[h.lastGood]
	c := Command{Command: x.scrub(h.step.text), Runs: h.successes, Verifies: h.step.verifies()}
	weight := 0.5 + 0.05*float64(min(h.successes-1, 6))
	if c.Verifies {
		weight += 0.15
	}
	if fold(h.step.name()).has(lookups) {
		weight -= 0.15
	}
	if mends {
		weight += 0.3
	}
	if h.successes == 1 && (len(c.Command) > 100 || strings.Contains(c.Command, "/tmp/")) {
		weight -= 0.2
	}
	if len(r.steps) == 1 {
		c.Purpose = x.line(r.call.Purpose, 100)
	}
	c.Place = x.place(r.event, weight)
	return c
}

func shared(a, b []string) int {
	n := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			n++
		}
	}
	return n
}
