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

// Worthwhile reports whether the evidence teaches something: a correction, a
// mended failure, a rejection, or a procedure of several commands.
func Worthwhile(ev *evidence.Evidence) bool {
	const procedure = 3
	return len(ev.Corrections) > 0 || len(ev.Commands) >= procedure ||
		slices.ContainsFunc(ev.Failures, mended) ||
		slices.ContainsFunc(ev.Rejected, func(r evidence.Rejection) bool { return r.Reason != "" })
}

func mended(f evidence.Failure) bool { return f.Fix != "" || f.FixCommand != "" }

// Compose words a draft from the evidence alone, with rules in the user's words.
func Compose(ev *evidence.Evidence) Draft {
	w := wordingFor(ev.Chinese)
	draft := Draft{Name: nameFor(ev)}
	for _, said := range best(ev.Corrections, maxRules, statementPlace) {
		rule := capital(withoutLeadIn(said.Text))
		if said.Context != "" {
			rule = fmt.Sprintf(w.about, unstopped(rule), unstopped(clip(oneLine(said.Context), 120)))
		}
		draft.Rules = append(draft.Rules, Note{rule, []string{said.ID}})
	}
	draft.Steps = composeSteps(ev.Commands, false, maxSteps)
	draft.Verification = composeSteps(ev.Commands, true, maxChecks)
	failures := slices.DeleteFunc(slices.Clone(ev.Failures), func(f evidence.Failure) bool { return !mended(f) })
	for _, f := range best(failures, maxPitfalls, func(f evidence.Failure) evidence.Place { return f.Place }) {
		pitfall := Pitfall{
			Text:    fmt.Sprintf(w.fails, `"`+clip(strings.NewReplacer("`", "'", `"`, "'").Replace(oneLine(f.Error)), 180)+`"`),
			Command: f.Command, Fix: f.Fix, FixCommand: f.FixCommand, Evidence: []string{f.ID},
		}
		if f.FixCommand == f.Command && f.Fix != "" {
			pitfall.FixCommand = ""
		}
		draft.Pitfalls = append(draft.Pitfalls, pitfall)
	}
	for _, r := range best(ev.Rejected, maxRejected, func(r evidence.Rejection) evidence.Place { return r.Place }) {
		if r.Reason != "" && r.Approach+r.Command != "" {
			reason := capital(withoutLeadIn(r.Reason))
			if r.Voice == evidence.User {
				reason = `"` + clip(reason, 160) + `"`
			}
			draft.Rejected = append(draft.Rejected, Rejected{r.Approach, r.Command, reason, []string{r.ID}})
		}
	}
	for _, fact := range best(ev.Facts, maxFacts, statementPlace) {
		if fact.Voice != evidence.Tool {
			draft.Facts = append(draft.Facts, Note{capital(withoutLeadIn(fact.Text)), []string{fact.ID}})
		}
	}
	draft.Description = w.describe(ev, draft)
	return draft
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
			steps = append(steps, Step{capital(clip(oneLine(command.Purpose), 100)), command.Command, []string{command.ID}})
		}
	}
	return steps
}

// leadIn is how people and agents clear their throats.
var leadIn = lazyPattern(`(?i)^(?:(?:ok(?:ay)?|oh|ah|hm+|um+|well|so|and|but|also|now|then|hey|hi|hello|actually|sorry|please|btw|yes|yeah|i think|i mean|i see|(?:can|could|would|will) (?:you|we)|let'?s|i(?: want| need|'d like| would like)(?: you)? to|help me(?: to)?)[,.!:\s-]+|(?:no|nope|wait|great|good|thanks|perfect)[,.!:]+\s*|(?:不对|不是|好的?|嗯|等等|另外|还有)[，,。！\s]+|请你?|帮我|麻烦你?)+`)

func withoutLeadIn(s string) string {
	s = strings.TrimSpace(s)
	opening := leadIn().FindString(s)
	rest := s[len(opening):]
	if lower := strings.ToLower(opening); strings.Contains(lower, "you") || strings.Contains(lower, " we") {
		rest = strings.TrimRight(rest, "? ") // it is no longer a question
	}
	return cmp.Or(rest, s)
}
