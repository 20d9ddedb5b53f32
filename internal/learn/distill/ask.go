package distill

import (
	"context"
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/model"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxRepairs = 2

// Ask has a model write the skill, and sends it the check's problems up to twice.
func (j *Job) Ask(ctx context.Context, writer model.Model, window int, notify func(string)) (*Result, error) {
	var result *Result
	err := model.Fit(window, notify, func(window int) error {
		b, err := j.brief(window)
		if err != nil {
			return err
		}

		s := modelRun{Job: j, brief: b, writer: writer, window: window, notify: notify}
		reply, err := s.firstReply(ctx)
		if err != nil {
			return err
		}

		result, err = s.repair(ctx, reply)
		return err
	})

	return result, err
}

// A modelRun is one attempt to have a model write the skill, with one window size.
type modelRun struct {
	*Job
	brief  brief
	writer model.Model
	window int
	notify func(string)
}

func (s modelRun) write(ctx context.Context, prompt string) (string, error) {
	return s.writer.Write(ctx, model.Request{System: s.brief.guide, Prompt: prompt + "\n" + s.brief.closing, Notify: s.notify})
}

// firstReply sends the parts in order, each with the skill so far, so that later
// instructions override earlier ones.
func (s modelRun) firstReply(ctx context.Context) (string, error) {
	reply := ""
	for i := range s.brief.parts {
		if len(s.brief.parts) > 1 {
			s.notify(fmt.Sprintf("reading part %d of %d", i+1, len(s.brief.parts)))
		}

		prompt := s.brief.existing + s.brief.part(i)
		if i > 0 {
			prompt += "# The skill so far\n\nYou wrote this from the earlier parts. Bring it up to date with the part above.\n\n" + reply + "\n"
		}

		var err error
		if reply, err = s.write(ctx, prompt); err != nil {
			return "", err
		}
	}

	return reply, nil
}

func (s modelRun) repair(ctx context.Context, reply string) (*Result, error) {
	var answer Answer
	for round := 0; ; round++ {
		var result *Result
		var complaints []string

		latest, err := ParseReply([]byte(reply))
		if err == nil {
			answer = answer.with(latest)
			result, err = s.Answer(answer)
		}

		switch {
		case fault.CodeOf(err) == fault.InvalidAnswer && round == maxRepairs:
			return nil, fault.New(fault.InvalidAnswer, "the model's reply cannot be used: %w", err).
				WithHint("try again, choose another model, or leave out --model for a draft")
		case fault.CodeOf(err) == fault.InvalidAnswer:
			complaints = []string{err.Error()}
		case err != nil:
			return nil, err
		case len(result.Problems) == 0 || round == maxRepairs:
			return result, nil
		default:
			for _, problem := range result.Problems {
				complaints = append(complaints, problem.String())
			}
		}

		s.notify(fmt.Sprintf("the check found %s; asking for a repair", text.Count(len(complaints), "problem")))
		if reply, err = s.write(ctx, s.repairPrompt(reply, complaints)); err != nil {
			return nil, err
		}
	}
}

func (s modelRun) repairPrompt(reply string, complaints []string) string {
	prompt := "# Your last reply\n\n" + reply + "\n\n# Problems\n\n- " + strings.Join(complaints, "\n- ") +
		"\n\nMend these, and change nothing else.\n"

	withConversation := s.brief.existing + s.brief.part(len(s.brief.parts)-1) + prompt
	if model.Estimate(s.brief.guide+withConversation+s.brief.closing) <= s.window-answerRoom(s.window) {
		return withConversation
	}
	return prompt
}
