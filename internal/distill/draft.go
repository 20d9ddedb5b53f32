package distill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/evidence"
)

// Past these counts an item is noise, even in a reference file.
const (
	maxRules    = 20
	maxSteps    = 14
	maxChecks   = 5
	maxPitfalls = 6
	maxRejected = 5
	maxFacts    = 6
)

// A rule with this many keywords needs no word on what it answered.
const selfContained = 5

// worthwhile reports whether the evidence teaches something: a correction, a
// mended failure, a rejection, or a procedure of several commands.
func worthwhile(ev *evidence.Evidence) bool {
	const procedure = 3
	telling := slices.DeleteFunc(slices.Clone(ev.Commands), func(c evidence.Command) bool { return routine().MatchString(c.Command) })
	return len(ev.Corrections) > 0 || len(telling) >= procedure ||
		slices.ContainsFunc(ev.Failures, mended) ||
		slices.ContainsFunc(ev.Rejected, func(r evidence.Rejection) bool { return r.Reason != "" })
}

func mended(f evidence.Failure) bool { return f.Fix != "" || f.FixCommand != "" }

// compose words a draft from the evidence alone, with rules in the user's words.
func compose(ev *evidence.Evidence) Draft {
	w := wordingFor(ev.Chinese)
	draft := Draft{Name: nameFor(ev)}
	for _, said := range best(ev.Corrections, maxRules, statementPlace) {
		refuses := slices.ContainsFunc(ev.Rejected, func(r evidence.Rejection) bool {
			return r.Reason != "" && strings.Contains(said.Text, unstopped(r.Reason))
		})
		if refuses || len(keywords(said.Text)) >= selfContained {
			said.Context = ""
		}
		draft.Rules = append(draft.Rules, Note{w.rule(said), []string{said.ID}})
	}
	draft.Steps = composeSteps(ev.Commands, false, maxSteps)
	for i, step := range draft.Steps {
		if destructive().MatchString(step.Command) {
			draft.Steps[i].Text = fmt.Sprintf(w.careful, cmp.Or(step.Text, w.run))
		}
	}
	draft.Verification = composeSteps(ev.Commands, true, maxChecks)
	draft.Pitfalls = w.composePitfalls(ev.Failures)
	draft.Rejected = w.composeRejected(ev.Rejected, draft.Pitfalls)
	for _, fact := range best(ev.Facts, maxFacts, statementPlace) {
		if fact.Voice != evidence.Tool {
			draft.Facts = append(draft.Facts, Note{capital(withoutLeadIn(fact.Text)), []string{fact.ID}})
		}
	}
	draft.Description = w.describe(ev, draft)
	return draft
}

// suggestion opens a question that is really an instruction.
var suggestion = lazyPattern(`(?i)^(?:wondering(?: now)?[:,]? )?(?:(?:ca|could|should|wo)n'?t (?:we|you)|why (?:not|don'?t (?:we|you))|should we|how about|what about) (?:just )?`)

// rule states a correction in the user's words. A question stays a quotation.
func (w wording) rule(said evidence.Statement) string {
	rule := withoutLeadIn(said.Text)
	if opening := suggestion().FindString(rule); opening != "" {
		rule = strings.TrimRight(rule[len(opening):], "? ")
		if verb, _, _ := strings.Cut(rule, " "); strings.HasSuffix(verb, "ing") {
			rule = "consider " + rule
		}
	}
	if rule = capital(rule); strings.HasSuffix(rule, "?") || strings.HasSuffix(rule, "？") {
		rule = fmt.Sprintf(w.asked, rule)
	}
	if said.Agreed != "" && strings.HasSuffix(said.Text, "?") { // the answer completes it
		rule = unstopped(rule) + " → " + capital(withoutLeadIn(said.Agreed))
	}
	if said.Context != "" {
		rule = fmt.Sprintf(w.about, unstopped(rule), unstopped(clip(oneLine(said.Context), 60)))
	}
	return rule
}

func (w wording) composePitfalls(failures []evidence.Failure) []Pitfall {
	failures = slices.DeleteFunc(slices.Clone(failures), func(f evidence.Failure) bool { return !mended(f) })
	var pitfalls []Pitfall
	for _, f := range best(failures, maxPitfalls, func(f evidence.Failure) evidence.Place { return f.Place }) {
		pitfall := Pitfall{Text: w.failed, Command: f.Command, Fix: capital(withoutLeadIn(f.Fix)), FixCommand: f.FixCommand, Evidence: []string{f.ID}}
		if f.Error != "" {
			pitfall.Text = fmt.Sprintf(w.fails, `"`+clip(strings.NewReplacer("`", "'", `"`, "'").Replace(oneLine(f.Error)), 180)+`"`)
		}
		if f.FixCommand == f.Command && f.Fix != "" {
			pitfall.FixCommand = ""
		}
		pitfalls = append(pitfalls, pitfall)
	}
	return pitfalls
}

// composeRejected leaves out what has no reason, or is told already.
func (w wording) composeRejected(rejections []evidence.Rejection, pitfalls []Pitfall) []Rejected {
	var rejected []Rejected
	for _, r := range best(rejections, maxRejected, func(r evidence.Rejection) evidence.Place { return r.Place }) {
		reason := capital(withoutLeadIn(r.Reason))
		switch r.Voice {
		case evidence.User:
			reason = fmt.Sprintf(w.said, unstopped(clip(reason, 200)))
		case evidence.Tool:
			reason = fmt.Sprintf(w.fails, `"`+clip(r.Reason, 180)+`"`)
		case evidence.Assistant:
		}
		told := slices.ContainsFunc(pitfalls, func(p Pitfall) bool { return p.Command == r.Command }) ||
			slices.ContainsFunc(rejected, func(other Rejected) bool { return other.Reason == reason })
		if r.Reason != "" && r.Approach+r.Command != "" && !told {
			rejected = append(rejected, Rejected{r.Approach, r.Command, reason, []string{r.ID}})
		}
	}
	return rejected
}

func statementPlace(s evidence.Statement) evidence.Place { return s.Place }

// best returns at most limit items, the weightiest first.
func best[T any](items []T, limit int, place func(T) evidence.Place) []T {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(place(b).Weight, place(a).Weight) })
	return items[:min(limit, len(items))]
}

// composeSteps keeps the best commands that do the job, or that check it, in their order.
func composeSteps(commands []evidence.Command, checks bool, limit int) []Step {
	commands = slices.DeleteFunc(slices.Clone(commands), func(c evidence.Command) bool { return c.Verifies != checks })
	chosen := best(commands, limit, func(c evidence.Command) evidence.Place { return c.Place })
	var steps []Step
	for _, command := range commands {
		if slices.Contains(chosen, command) {
			purpose := strings.TrimSuffix(unstopped(oneLine(command.Purpose)), " again")
			steps = append(steps, Step{capital(clip(purpose, 100)), command.Command, []string{command.ID}})
		}
	}
	if !slices.ContainsFunc(steps, func(s Step) bool { return !routine().MatchString(s.Command) }) {
		return nil
	}
	return steps
}

// destructive commands were right once, which does not make them safe every time.
var destructive = lazyPattern(`\bgit (?:reset --hard|clean -\w*f|push\b.* (?:-f|--force)\b)|\brm -\w*[rR]|(?i:\bdrop (?:table|database)\b)`)

// routine commands end any job, so alone they teach nothing.
var routine = lazyPattern(`\bgit (?:(?:status|diff|push)$|add |commit -m "<text>"$)`)

// leadIn is how people and agents clear their throats.
var leadIn = lazyPattern(`(?i)^(?:(?:ok(?:ay)?|oh|ah|hm+|um+|well|so|and|but|also|now|then|hey|hi|hello|actually|sorry|please|btw|yes|yeah|i think|i mean|i see|(?:can|could|would|will) (?:you|we)|let'?s|let me|i'll|i will|we (?:need|have|want) to|looks like(?: here)?|i(?: want| need|'d like| would like)(?: you)? to|help me(?: to)?)[,.!:\s-]+|(?:no|nope|wait|great|good|thanks|perfect)[,.!:]+\s*|(?:不对|不是|好的?|嗯|等等|另外|还有)[，,。！\s]+|请你?|帮我|麻烦你?)+`)

func withoutLeadIn(s string) string {
	s = strings.TrimSpace(s)
	opening := leadIn().FindString(s)
	rest := s[len(opening):]
	if lower := strings.ToLower(opening); strings.Contains(lower, "you") || strings.Contains(lower, " we") {
		rest = strings.TrimRight(rest, "? ") // it is no longer a question
	}
	return cmp.Or(rest, s)
}
