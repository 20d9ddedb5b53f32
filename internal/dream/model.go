package dream

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/distill"
	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/model"
	"github.com/shelf-skills/shelf/internal/secret"
	"github.com/shelf-skills/shelf/internal/text"
)

const maxSuggestions = 50

// A Consultation puts the evidence to a model, or to the user's own agent.
type Consultation struct {
	Options
	Sources   []Source
	MaxTokens int // for the request and its answer together
}

// Advice is what code let stand of an answer.
type Advice struct {
	Dropped  []string // each suggestion that failed a check, and why
	findings []finding
}

// A suggestion is one proposal of an answer, unchecked.
type suggestion struct {
	Kind     Kind           `json:"kind"`
	Name     string         `json:"name"`
	Text     string         `json:"text"`
	Steps    []distill.Step `json:"steps"`
	Evidence []string       `json:"evidence"`
}

// Ask sends one request, and checks its answer. With fewer than two
// conversations nothing could pass, so it sends none.
func (c Consultation) Ask(ctx context.Context, dreamer model.Model) (Advice, error) {
	block, err := c.evidenceBlock()
	if err != nil || Independent(c.Sources) < 2 {
		return Advice{}, err
	}
	reply, err := dreamer.Ask(ctx, model.Request{System: dreamerInstructions, Prompt: block, Schema: json.RawMessage(dreamerSchema)})
	if err != nil {
		return Advice{}, err
	}
	return c.Check(reply)
}

// Check reads the reply to [Consultation.Request], and keeps what the evidence bears out.
func (c Consultation) Check(reply []byte) (Advice, error) {
	suggestions, err := parseSuggestions(reply)
	if err != nil {
		return Advice{}, err
	}
	threads, clues := threadsOf(c.Sources), map[string]clue{}
	for _, item := range cluesOf(threads) {
		clues[item.ID] = item
	}
	var advice Advice
	drop := func(what, reason string) {
		advice.Dropped = append(advice.Dropped, fmt.Sprintf("“%s”: %s", abridge(secret.Scrub(what), 80), reason))
	}
	var passed []finding
	for _, s := range suggestions {
		if f, reason := s.check(clues); reason != "" {
			drop(cmp.Or(s.Text, s.Name), reason)
		} else {
			passed = append(passed, f)
		}
	}
	all := slices.Concat(passed, findPatterns(threads))
	for _, f := range passed {
		if f.takesASide(all) {
			drop(f.subject, "conversations disagree about this")
		} else {
			advice.findings = append(advice.findings, f)
		}
	}
	return advice, nil
}

func parseSuggestions(reply []byte) ([]suggestion, error) {
	invalid := func(format string, args ...any) error {
		return fault.New("invalid_answer", format, args...).WithHint("it must follow the schema at the end of: shelf dream --request")
	}
	if len(reply) > distill.MaxAnswer {
		return nil, invalid("the answer is larger than %d KiB", distill.MaxAnswer>>10)
	}
	var answer struct {
		Proposals []suggestion `json:"proposals"`
	}
	object, ok := model.ExtractJSON(text.Decode(reply))
	if !ok {
		return nil, invalid("the answer holds no JSON object")
	}
	if err := json.Unmarshal(object, &answer); err != nil {
		return nil, invalid("the answer cannot be read: %w", err)
	}
	if answer.Proposals == nil {
		return nil, invalid(`the answer has no list "proposals"`)
	}
	if len(answer.Proposals) > maxSuggestions {
		return nil, invalid("the answer has %d proposals, and the limit is %d", len(answer.Proposals), maxSuggestions)
	}
	return answer.Proposals, nil
}

// check returns the finding that s makes, or the reason why it makes none.
func (s suggestion) check(clues map[string]clue) (finding, string) {
	if !slices.Contains([]Kind{KindCorrection, KindFailure, KindProcedure, KindContradiction}, s.Kind) {
		return finding{}, "its kind is not in the schema"
	}
	f := finding{kind: s.Kind, subject: cmp.Or(nameOf(s.Name), nameOf(s.Text))}
	var cited []clue
	for _, id := range s.Evidence {
		if item, ok := clues[id]; ok && s.restsOn(item) && !slices.Contains(f.witnesses, item.at) {
			cited, f.witnesses = append(cited, item), append(f.witnesses, item.at)
		}
	}
	if f.conversations() < 2 {
		return f, "it cites no evidence for this from two independent conversations"
	}
	if _, ok := quotesOf(f); !ok {
		return f, "its quotes are not in the transcripts"
	}
	f.first = cited[0].from
	if s.Kind == KindContradiction {
		sides := onePerThread(f.witnesses)
		other := slices.IndexFunc(sides, func(w witness) bool { return w.text != sides[0].text })
		if other < 0 {
			return f, "the conversations say the same"
		}
		f.subject, f.summary = sides[0].text, fmt.Sprintf("Conversations disagree: “%s” and “%s”", sides[0].text, sides[other].text)
		return f, ""
	}
	draft, reason := s.checkedDraft(cited)
	if reason != "" {
		return f, reason
	}
	switch s.Kind {
	case KindProcedure:
		f.draft, f.summary = &draft, "Make a skill: "+draft.Description
		for _, step := range draft.Steps {
			f.commands = append(f.commands, step.Command)
		}
	case KindFailure:
		f.summary = fmt.Sprintf("When `%s` fails: %s", cited[0].Command, draft.Rules[0].Text)
		f.description, f.body = f.summary, f.summary
		if cited[0].FixCommand != "" {
			f.commands = []string{cited[0].FixCommand}
		}
	default:
		rule := draft.Rules[0].Text
		f.subject, f.summary, f.description, f.body = rule, "Remember: "+rule, rule, rule
		if slices.ContainsFunc(cited, func(c clue) bool { return evidence.StanceOf(c.Text).Opposes(evidence.StanceOf(rule)) }) {
			return f, "its evidence says the opposite"
		}
		if !slices.ContainsFunc(cited, func(c clue) bool { return c.skill != cited[0].skill }) {
			f.skill = cited[0].skill
		}
	}
	return f, ""
}

// restsOn keeps an unrelated item from counting as a second conversation.
func (s suggestion) restsOn(item clue) bool {
	said := s.Name + " " + s.Text
	for _, step := range s.Steps {
		said += " " + step.Text + " " + step.Command
	}
	byUser := item.Kind == clueCorrection || item.Kind == clueRequest
	if s.Kind == KindCorrection && !byUser || s.Kind == KindFailure && item.Kind != clueFailure {
		return false
	}
	terms := evidence.Terms(said)
	return slices.ContainsFunc(evidence.Terms(item.words()), func(term string) bool { return term != "not" && slices.Contains(terms, term) })
}

// checkedDraft holds the wording to distill's checks, with only the cited items as evidence.
func (s suggestion) checkedDraft(cited []clue) (distill.Draft, string) {
	ev := &evidence.Evidence{Chinese: cited[0].from.Chinese}
	for _, c := range cited {
		at := evidence.Place{ID: c.ID, Line: c.at.line}
		switch c.Kind {
		case clueFailure:
			ev.Failures = append(ev.Failures, evidence.Failure{Place: at, Command: c.Command, Error: c.Output, Fix: c.Text, FixCommand: c.FixCommand})
		case clueCommand:
			ev.Commands = append(ev.Commands, evidence.Command{Place: at, Command: c.Command})
		default:
			ev.Corrections = append(ev.Corrections, evidence.Statement{Place: at, Text: c.Text, Voice: evidence.User, Context: c.Context})
		}
	}
	if secret.Scrub(s.Name) != s.Name {
		return distill.Draft{}, "its name holds a secret or hidden text"
	}
	wording := strings.Join(strings.Fields(s.Text), " ")
	draft := distill.Draft{Rules: []distill.Note{{Text: wording, Evidence: s.Evidence}}}
	if s.Kind == KindProcedure {
		draft = distill.Draft{Description: wording}
		for _, step := range s.Steps {
			draft.Steps = append(draft.Steps, distill.Step{Text: step.Text, Command: step.Command, Evidence: s.Evidence})
		}
	}
	draft, dropped := distill.Check(ev, draft)
	switch {
	case len(dropped) > 0 && dropped[0].Kind == "secret":
		return draft, "it holds a secret"
	case len(dropped) > 0:
		return draft, dropped[0].Reason + ": " + dropped[0].Text
	case len(draft.Rules) == 0 && (draft.Description == "" || len(draft.Steps) < 2):
		return draft, "it says too little"
	}
	return draft, ""
}

// takesASide reports whether f rests on words that one of all shows to be disputed.
func (f finding) takesASide(all []finding) bool {
	return f.kind == KindCorrection && slices.ContainsFunc(all, func(other finding) bool {
		return other.kind == KindContradiction && f.shared(other) > 0
	})
}

func (f finding) shared(other finding) (n int) {
	for _, w := range f.witnesses {
		if slices.Contains(other.witnesses, w) {
			n++
		}
	}
	return n
}

// before puts the advice ahead of what code found, and in place of the same patterns.
func (a Advice) before(found []finding) []finding {
	return slices.Concat(a.findings, slices.DeleteFunc(found, func(f finding) bool {
		return f.takesASide(a.findings) || slices.ContainsFunc(a.findings, func(advised finding) bool {
			return advised.kind == f.kind && (advised.draft == nil) == (f.draft == nil) && (advised.shared(f) >= 2 || advised.sameJob(f))
		})
	}))
}

// sameJob reports whether two new skills come from the same conversations, and share most steps of f.
func (f finding) sameJob(other finding) bool {
	if f.draft == nil || other.draft == nil {
		return false
	}
	var threads, steps int
	for _, w := range onePerThread(f.witnesses) {
		if slices.ContainsFunc(other.witnesses, func(o witness) bool { return o.thread == w.thread }) {
			threads++
		}
	}
	for _, command := range f.commands {
		if slices.Contains(other.commands, command) {
			steps++
		}
	}
	return threads >= 2 && 2*steps > len(f.commands)
}
