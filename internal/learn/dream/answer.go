package dream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxAnswer = 256 << 10

// An Answer is what a writer proposes, unchecked.
type Answer struct {
	Proposals []suggestion `json:"proposals"`
}

type suggestion struct {
	Kind     string     `json:"kind"`
	Name     string     `json:"name"`
	Summary  string     `json:"summary"`
	Old      string     `json:"old"`
	Text     string     `json:"text"`
	Evidence []citation `json:"evidence"`
}

// ParseAnswer reads the reply to [Consultation.Request].
func ParseAnswer(reply []byte) (*Answer, error) {
	invalid := func(format string, args ...any) error {
		return fault.New(fault.InvalidAnswer, format, args...).
			WithHint("it must have the form that is asked for by: shelf dream --request")
	}

	if len(reply) > maxAnswer {
		return nil, invalid("the answer is larger than %d KiB", maxAnswer>>10)
	}

	object, ok := model.ExtractJSON(text.Decode(reply))
	if !ok {
		return nil, invalid("the answer holds no JSON object, or a broken one")
	}

	var answer Answer
	if err := json.Unmarshal(object, &answer); err != nil {
		return nil, invalid("the answer cannot be read: %w", err)
	}
	if answer.Proposals == nil {
		return nil, invalid(`the answer has no list "proposals"`)
	}
	return &answer, nil
}

// check turns the valid suggestions into proposals. dropped explains each suggestion
// or quote that was rejected.
func (k *knowledge) check(answer *Answer, threads []thread) (proposals []Proposal, dropped []string) {
	cite := indexSources(threads)
	for _, s := range answer.Proposals {
		label := "“" + abridge(secret.Scrub(cmp.Or(s.Summary, s.Name)), 80) + "”"

		found := cite.verify(s.Evidence)
		for _, problem := range found.problems {
			dropped = append(dropped, "a quote for "+label+": "+problem)
		}

		p, err := k.buildProposal(s, found)
		if err != nil {
			dropped = append(dropped, label+": "+secret.Scrub(err.Error()))
			continue
		}

		proposals = append(proposals, p)
	}

	return proposals, dropped
}

func (k *knowledge) buildProposal(s suggestion, found support) (Proposal, error) {
	s.Text, s.Old = text.LF(s.Text), text.LF(s.Old)
	written := s.Name + "\n" + s.Summary + "\n" + s.Text
	s.Summary = text.Line(s.Summary)

	switch {
	case s.Summary == "":
		return Proposal{}, errors.New("it has no summary")
	case secret.Redact(written) != written:
		return Proposal{}, errors.New("it holds a secret")
	case secret.Scrub(written) != written:
		return Proposal{}, errors.New("it holds an e-mail address, a home path or hidden text")
	case found.conversations < minConversations:
		return Proposal{}, errors.New("it has no true quotes from two independent conversations")
	}

	for _, address := range regexp.MustCompile(`https?://[\w./:%#?=&~+@-]*[\w/]`).FindAllString(written, -1) {
		if !strings.Contains(s.Old, address) && !found.said(address) {
			return Proposal{}, fmt.Errorf("the person never gave the address %s", address)
		}
	}

	var c change
	var err error
	switch strings.ToLower(strings.TrimSpace(s.Kind)) {
	case "memory":
		c, err = k.newMemory(s)
	case "edit_memory":
		c, err = k.editMemory(s)
	case "skill":
		c, err = k.newSkill(s, found)
	case "edit_skill":
		c, err = k.editSkill(s, found)
	default:
		err = fmt.Errorf("%q is no kind of proposal", s.Kind)
	}

	if err != nil {
		return Proposal{}, err
	}

	p := newProposal(c.kind, s.Name+": "+s.Summary, c.label+": "+s.Summary)
	p.Conversations, p.Evidence = found.conversations, found.quotes
	err = p.Change(k.root, c.path, c.content)
	return p, err
}
