package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/transcript"
)

// explainFailure records a failed run if something mended it, and returns the
// steps that did.
func (x *extractor) explainFailure(index int, histories map[string]*history) []step {
	r := x.runs[index]
	problem := x.errorLine(r.call.Output)
	failed := culprit(r.steps, problem, func(s step) bool { return histories[s.key].lastGood > index })
	h := histories[failed.key]
	recovered := h.lastGood > index

	var mend []step
	if recovered {
		mend = x.prerequisite(index, failed)
		for _, s := range mend {
			histories[s.key].order = min(histories[s.key].order, h.order-1)
		}
	} else {
		mend = x.replacement(index, failed)
		// A check that fails at the end is still the right check.
		h.withdrawn = h.withdrawn || len(mend) > 0 || !failed.verifies()
	}
	fix := x.remedy(r.event)
	if problem == "" && recovered || len(mend) == 0 && (!recovered || !strings.Contains(fix, "`")) {
		return nil
	}
	var texts []string
	for _, s := range mend {
		texts = append(texts, s.text)
	}
	weight := 0.5
	if len(mend) > 0 {
		weight = 0.8
	}
	f := Failure{
		Place: x.place(r.event, weight), Command: x.scrub(failed.text), Error: problem, ErrorLine: cmp.Or(r.call.OutputLine, x.events[r.event].Line),
		Fix: fix, FixCommand: x.scrub(strings.Join(texts, " && ")), Key: failureKey(x.scrub(failed.name()), problem),
	}
	x.Failures = append(x.Failures, f)
	if !recovered {
		x.Rejected = append(x.Rejected, Rejection{Place: x.place(r.event, 0.3), Command: f.Command, Reason: problem, Voice: Tool})
	}
	return mend
}

// culprit guesses which step of a script failed: one that never worked
// afterwards, and that the error names.
func culprit(steps []step, problem string, workedLater func(step) bool) step {
	named := terms(problem)
	best, bestScore := steps[0], -1
	for i, s := range steps {
		score := 2 * min(shared(terms(strings.Join(s.words, " ")), named), 4)
		if !workedLater(s) {
			score += 10
		}
		if i == len(steps)-1 && workedLater(s) {
			score++
		}
		if score > bestScore {
			best, bestScore = s, score
		}
	}
	return best
}

// soonAfter returns the next few runs, as far as they may answer a failed one.
func (x *extractor) soonAfter(index int) []run {
	next := x.runs[index+1 : min(len(x.runs), index+4)]
	for i, r := range next {
		if r.event > x.runs[index].event+lookAhead {
			return next[:i]
		}
	}
	return next
}

// prerequisite returns what was run before a step worked unchanged. If files
// were edited meanwhile, those were at fault.
func (x *extractor) prerequisite(index int, failed step) []step {
	var before []step
	for _, r := range x.soonAfter(index) {
		if slices.ContainsFunc(x.events[x.runs[index].event:r.event], isEdit) || r.outcome != transcript.Succeeded {
			return nil
		}
		for _, s := range r.steps {
			switch {
			case s.key == failed.key && s.text != failed.text:
				return []step{s} // it lacked a variable
			case s.key == failed.key && len(before) <= 2:
				return before
			case !slices.ContainsFunc(x.runs[index].steps, func(old step) bool { return old.key == s.key }):
				before = append(before, s)
			}
		}
	}
	return nil
}

// replacement returns the step that did the failed one's job, after any that prepared for it.
func (x *extractor) replacement(index int, failed step) []step {
	var before []step
	for _, r := range x.soonAfter(index) {
		if r.outcome != transcript.Succeeded {
			continue
		}
		if x.events[r.event].Kind == transcript.Assistant && len(r.steps) <= 3 { // the user said that this mended it
			return r.steps
		}
		// A check that passes after edits shows that the code was at fault.
		if failed.verifies() && slices.ContainsFunc(x.events[x.runs[index].event:r.event], isEdit) {
			return nil
		}
		for _, s := range r.steps {
			if resembles(failed, s) {
				if len(before) == 1 && before[0].words[0] == s.words[0] {
					return append(before, s)
				}
				return []step{s}
			}
			before = append(before, s)
		}
	}
	return nil
}

// resembles reports whether two steps attempt the same thing.
func resembles(a, b step) bool {
	if a.words[0] != b.words[0] {
		common := shared(a.words, b.words)
		return common > 0 && common*2 >= len(a.words) || a.verifies() && b.verifies() && common > 0
	}
	return len(a.words) == 1 || len(b.words) > 1 && a.words[1] == b.words[1] && (a.words[1] != "run" || a.name() == b.name() || shared(terms(a.name()), terms(b.name())) > 1)
}

// remedy returns how the agent said it would mend a failure.
func (x *extractor) remedy(event int) string {
	said := x.reply(event)
	said = said[:min(len(said), 2)]
	if !slices.ContainsFunc(said, func(s string) bool { return fold(s).has(remedies) }) {
		return ""
	}
	said = slices.DeleteFunc(said, func(s string) bool {
		f := fold(s)
		return f.has(guesses) || f.opens(narration) && !f.has(remedies) || x.echoesTool(event, s)
	})
	return strings.TrimRight(x.line(strings.Join(said, " "), sentenceLimit), ":：")
}

// errorLine picks the line of output that best says what went wrong.
func (x *extractor) errorLine(output string) string {
	best, bestScore := "", 0
	for line := range strings.Lines(output) {
		f := fold(line)
		if len(line) > 600 || f.opens("exit code|exit status|hint|warning") || f.has(addressing) {
			continue
		}
		score := 0
		if f.has(errorWords) || strings.Contains(line, "Error") {
			score = 1 + min(strings.Count(string(f), " "), 5) // "task failed" says little
			if f.opens("fatal|error|panic") || strings.Contains(line, "Error: ") {
				score += 2
			}
		}
		if score > bestScore {
			best, bestScore = line, score
		}
	}
	return x.line(best, 160)
}

// failureKey names a failure without the paths, numbers and quoted names of one occurrence.
func failureKey(name, problem string) string {
	command := strings.Fields(name)
	if len(command) > 2 && command[1] != "run" {
		command = command[:2]
	}
	general := slices.DeleteFunc(strings.Fields(problem), func(word string) bool {
		return strings.ContainsAny(word, `/\0123456789`) || strings.ContainsAny(word[:1], "'\"`")
	})
	return strings.Join(command, " ") + ": " + string(fold(strings.Join(general, " ")))
}
