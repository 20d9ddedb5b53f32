package learncmd

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/eval"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/skill"
)

// A skillEdit is a change that distill or dream proposes, and nobody has accepted yet.
type skillEdit struct {
	present, proposed *skill.Bundle
}

// plan starts nothing. It fails if the skill has no cases, or the edit is none.
func (e skillEdit) plan(a *app.App) (*eval.Plan, error) {
	if e.proposed == nil {
		return nil, fault.Usage("--eval compares an edit to a skill with its present version, and this is no such edit").
			WithHint("leave out --eval; once a new skill is saved, run: shelf eval NAME")
	}

	project, err := a.Project()
	if err != nil {
		return nil, err
	}

	agents, err := project.Agents()
	if err != nil {
		return nil, err
	}

	return eval.NewPlan(e.proposed, e.present, eval.Options{
		Agent:    eval.DefaultAgent(agents),
		Progress: func(done, total int) { a.ShowProgress("running", done, total) },
	})
}

// hasCases reports whether there is a run to offer.
func (e skillEdit) hasCases(a *app.App) bool {
	_, err := e.plan(a)
	return err == nil
}

// run compares the two versions. On a terminal it asks before it spends.
func (e skillEdit) run(ctx context.Context, a *app.App) (*result.Report, error) {
	plan, err := e.plan(a)
	if err != nil {
		return nil, err
	}
	if plan.Left() > 0 {
		if err := confirmEval(a, plan, false); err != nil {
			return nil, err
		}
	}

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	report, err := plan.Run(ctx)
	return &report, err
}

// runAndPrint is run for someone at a terminal, who still has the edit to decide if it fails.
func (e skillEdit) runAndPrint(ctx context.Context, a *app.App) {
	report, err := e.run(ctx, a)
	if err == nil {
		err = a.Print(report, func(p *app.Page) { printEditReport(p, report) })
	}
	if err != nil {
		a.PrintError(err)
	}
}

func printEditReport(p *app.Page, report *result.Report) {
	if report != nil {
		p.Styled(app.Plain, report.Text())
	}
}

// objection returns why a run speaks against its edit, or nil.
func objection(report *result.Report) error {
	switch {
	case report == nil:
		return nil
	case report.Verdict == result.NoVerdict:
		return fault.New(fault.ModelFailed, "no verdict on the edit to %s: some runs failed", report.Skill).
			WithHint("for the same edit, only those are tried again")
	case report.Verdict == result.Hurts:
		return fault.Check(fault.Failed, "the edit to %s hurts", report.Skill)
	}
	return nil
}

// agrees asks a question whose default is no.
func agrees(a *app.App, question string) bool {
	answer, _ := a.Ask(question + " [y/N] ") // the end of the input is a no
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}
