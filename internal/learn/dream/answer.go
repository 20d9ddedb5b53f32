package dream

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/secret"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/learn/distill"
	"github.com/shelf-skills/shelf/internal/memory"
	"github.com/shelf-skills/shelf/skill"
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
		return fault.New(fault.InvalidAnswer, format, args...).WithHint("it must have the form that is asked for by: shelf dream --request")
	}

	if len(reply) > maxAnswer {
		return nil, invalid("the answer is larger than %d KiB", maxAnswer>>10)
	}

	object, ok := model.ExtractJSON(text.Decode(reply))
	if !ok {
		return nil, invalid("the answer holds no JSON object")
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

// check makes proposals of the suggestions that pass, and names all that does not.
func (k *knowledge) check(answer *Answer, threads []thread) (proposals []Proposal, dropped []string) {
	cite := newCiter(threads)
	for _, s := range answer.Proposals {
		label := "“" + abridge(secret.Scrub(cmp.Or(s.Summary, s.Name)), 80) + "”"

		found := cite.verify(s.Evidence)
		for _, problem := range found.problems {
			dropped = append(dropped, "a quote for "+label+": "+problem)
		}

		p, err := k.proposalOf(s, found)
		if err != nil {
			dropped = append(dropped, label+": "+secret.Scrub(err.Error()))
			continue
		}

		proposals = append(proposals, p)
	}

	return proposals, dropped
}

func (k *knowledge) proposalOf(s suggestion, found support) (Proposal, error) {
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
	switch s.Kind {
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

// A change is the new content of one file.
type change struct {
	kind    Kind
	label   string
	path    string
	content []byte
}

func (k *knowledge) newMemory(s suggestion) (change, error) {
	body := strings.TrimSpace(s.Text)
	if !strings.Contains(body, s.Summary) {
		body = strings.TrimSpace(s.Summary + "\n\n" + body)
	}

	path, content, err := k.store.Render(memory.Draft{Name: s.Name, Description: s.Summary, Body: body, Type: memory.Feedback})
	if err == nil && fsx.Exists(path) {
		err = fmt.Errorf("there is a memory %s already", s.Name)
	}
	return change{KindCorrection, "Remember", path, content}, err
}

func (k *knowledge) editMemory(s suggestion) (change, error) {
	i := slices.IndexFunc(k.memories, func(m memory.Memory) bool { return m.Name == s.Name && m.Scope == memory.Team })
	if i < 0 {
		return change{}, fmt.Errorf("the team has no memory %s", s.Name)
	}

	m := k.memories[i]
	content, err := replaceOnce(text.Decode(m.Data), s.Old, s.Text)

	// A description often repeats the rule, and must not keep the old one.
	isRepeated := s.Old != "" && strings.Contains(m.Description, s.Old) && strings.Count(m.Body, s.Old) == 1
	if err != nil && isRepeated {
		_, content, err = k.store.Render(memory.Draft{
			Name:        filepath.Base(m.Path),
			Description: strings.Replace(m.Description, s.Old, s.Text, 1),
			Body:        strings.Replace(m.Body, s.Old, s.Text, 1),
			Type:        m.Type,
			Scope:       m.Scope,
		})
	}
	return change{KindCorrection, "Edit the memory " + s.Name, m.Path, content}, err
}

func (k *knowledge) newSkill(s suggestion, found support) (change, error) {
	isName := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(s.Name) && skill.SafeName(s.Name)
	if !isName {
		return change{}, fmt.Errorf("%q cannot name a skill", s.Name)
	}

	path := filepath.Join(k.root, "skills", s.Name, skill.FileName)
	if fsx.Exists(path) || slices.ContainsFunc(k.skills, func(d document) bool { return d.name == s.Name }) {
		return change{}, fmt.Errorf("there is a skill %s already", s.Name)
	}

	body := strings.TrimSpace(s.Text)
	if body == "" {
		return change{}, errors.New("the skill has no text")
	}

	content := fmt.Appendf(nil, "---\nname: %s\ndescription: %s\n---\n\n%s\n", s.Name, strconv.Quote(s.Summary), body)
	return change{KindProcedure, "Make the skill " + s.Name, path, content}, k.checkSkill(s.Name, content, nil, found)
}

func (k *knowledge) editSkill(s suggestion, found support) (change, error) {
	i := slices.IndexFunc(k.skills, func(d document) bool { return d.name == s.Name })
	if i < 0 {
		return change{}, fmt.Errorf("the project has no skill %s", s.Name)
	}

	d := k.skills[i]
	content, err := replaceOnce(d.text, s.Old, s.Text)
	if err != nil {
		return change{}, err
	}

	base, err := skill.LoadAsIs(filepath.Dir(d.path))
	if err != nil {
		return change{}, err
	}
	return change{KindSkillEdit, "Edit the skill " + s.Name, d.path, content}, k.checkSkill(s.Name, content, base, found)
}

// checkSkill checks a new SKILL.md against the cited conversations, among the
// other files of base if there is one.
func (k *knowledge) checkSkill(name string, content []byte, base *skill.Bundle, found support) error {
	files := []skill.File{{Path: skill.FileName, Data: content}}
	if base != nil {
		files = append(files, slices.DeleteFunc(slices.Clone(base.Files), func(f skill.File) bool { return f.Path == base.Document })...)
	}

	bundle, err := skill.NewBundle(files, name)
	if err != nil {
		return err
	}

	var conversations []*transcript.Conversation
	for _, source := range found.sources {
		conversation, err := source.read()
		if err != nil {
			return err
		}
		conversations = append(conversations, conversation)
	}

	problems, _ := distill.Check(bundle, conversations, base, k.root)
	if len(problems) > 0 {
		return errors.New(problems[0].String())
	}
	return nil
}

// replaceOnce replaces the only occurrence of old, and keeps the file's line endings.
func replaceOnce(file, old, replacement string) ([]byte, error) {
	// The writer saw the text indented, and may have copied it so.
	if !strings.Contains(text.LF(file), old) {
		unindent := strings.NewReplacer("\n  ", "\n")
		old, replacement = unindent.Replace("\n" + old)[1:], unindent.Replace("\n" + replacement)[1:]
	}

	if strings.Contains(file, "\r\n") {
		old, replacement = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(replacement, "\n", "\r\n")
	}

	switch {
	case old == "" || strings.Count(file, old) != 1:
		return nil, errors.New("the passage to replace is not in the file exactly once")
	case old == replacement:
		return nil, errors.New("it changes nothing")
	}
	return []byte(strings.Replace(file, old, replacement, 1)), nil
}
