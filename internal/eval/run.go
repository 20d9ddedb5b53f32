package eval

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/skill"
)

// A runner does the runs of one plan, and counts what they cost.
type runner struct {
	plan      *Plan
	agent     *drive.Agent
	workspace *result.Workspace

	mu    sync.Mutex
	spent float64
	runs  []result.Run
}

// runAll does the control, then each step that is not finished yet.
func (r *runner) runAll(ctx context.Context, steps []step) error {
	r.progress()
	if err := r.control(ctx); err != nil {
		return err
	}

	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(r.plan.Jobs)
	for _, next := range steps {
		group.Go(func() error {
			// Runs under way are paid for, so only an interrupt ends them.
			if stopped.Err() != nil {
				return nil //nolint:nilerr // the cause is reported by the run that met it
			}
			return r.runStep(ctx, next)
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return stoppedBy(&drive.Failure{Kind: drive.Interrupted, Message: "interrupted"})
	}
	return nil
}

// control asks for the skill by name. If even that does not load it, the two
// arms would be the same, and the result would say nothing about the skill.
func (r *runner) control(ctx context.Context) error {
	name := r.plan.Skill
	prompt := fmt.Sprintf("Use the %s skill: load it now, do nothing that it says, and reply with OK.", name)
	outcome := r.spend(ctx, r.agent.Run, drive.Job{Prompt: prompt, Skills: r.installed(r.plan.proposed)})

	switch {
	case outcome.Failure != nil:
		return stoppedBy(outcome.Failure)
	case !slices.Contains(outcome.Loaded, name):
		return fault.New(fault.ModelFailed, "the control failed: %s did not load %s when asked for it by name, so there is no verdict", r.agent.ID, name).
			WithHint("check the skill with shelf lint, and that the agent's settings allow skills")
	case r.plan.MaxCost > 0 && !outcome.HasCost:
		return fault.Usage("%s reports no cost, so --max-cost cannot bound it", r.agent.ID).
			WithHint("bound it with --runs and --timeout")
	}
	return nil
}

// runStep returns an error only where further runs would fail too.
func (r *runner) runStep(ctx context.Context, next step) error {
	job := drive.Job{Prompt: next.task.Prompt, Files: next.task.Files, Skills: r.installed(next.bundle)}
	outcome := r.spend(ctx, r.agent.Run, job)

	run := next.run
	run.Date = r.plan.meta.Date
	run.Answer, run.Files = outcome.Answer, outcome.Files
	run.Model, run.Tokens, run.Duration = outcome.Model, outcome.Tokens, outcome.Duration
	run.Cost, run.HasCost = outcome.Cost, outcome.HasCost
	run.Loaded = slices.Contains(outcome.Loaded, r.plan.Skill)

	failure := outcome.Failure
	if next.bundle == nil && (run.Loaded || slices.Contains(outcome.Listed, r.plan.Skill)) {
		return fault.New(fault.ModelFailed, "%s sees another copy of %s in the runs without it, so there is no verdict", r.agent.ID, r.plan.Skill).
			WithHint("move that copy away, then run this again")
	}
	if failure == nil {
		run.Checks, failure = r.grade(ctx, next.task, outcome)
	}
	if failure != nil && failure.Kind != drive.Timeout && failure.Kind != drive.Crash {
		return stoppedBy(failure)
	}
	if failure != nil {
		run.Failure = &result.Failure{Kind: string(failure.Kind), Message: failure.Message}
	}
	return r.record(run)
}

func (r *runner) grade(ctx context.Context, task cases.Case, outcome drive.Outcome) ([]result.Graded, *drive.Failure) {
	graded, open := gradeByCode(task, outcome.Answer, outcome.Files)
	if len(open) == 0 {
		return graded, nil
	}

	prompt, err := judgePrompt(task, outcome.Answer, outcome.Files, open)
	if err != nil {
		return nil, &drive.Failure{Kind: drive.Crash, Message: err.Error()}
	}

	reply := r.spend(ctx, r.agent.Ask, drive.Job{Prompt: prompt})
	if reply.Failure != nil {
		return nil, &drive.Failure{Kind: reply.Failure.Kind, Message: "the judge: " + reply.Failure.Message}
	}

	rulings, err := readRulings(reply.Answer, len(open))
	if err != nil {
		return nil, &drive.Failure{Kind: drive.Crash, Message: err.Error()}
	}

	for n, i := range open {
		graded[i].Passed, graded[i].Evidence = *rulings[n].Passed, rulings[n].Evidence
	}
	return graded, nil
}

// spend starts the agent within what is left of the budget.
func (r *runner) spend(ctx context.Context, start func(context.Context, drive.Job) drive.Outcome, job drive.Job) drive.Outcome {
	job.Model, job.Timeout = r.plan.Model, r.plan.Timeout
	if r.plan.MaxCost > 0 {
		r.mu.Lock()
		spent := r.spent
		r.mu.Unlock()

		job.MaxCost = r.plan.MaxCost - spent
		if job.MaxCost <= 0 {
			message := fmt.Sprintf("$%.2f is spent, which reaches --max-cost", spent)
			return drive.Outcome{Failure: &drive.Failure{Kind: drive.OverBudget, Message: message}}
		}
	}

	outcome := start(ctx, job)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.spent += outcome.Cost
	return outcome
}

// installed gives both versions one name, so that only their content differs.
func (r *runner) installed(bundle *skill.Bundle) []drive.Skill {
	if bundle == nil {
		return nil
	}
	return []drive.Skill{{Name: r.plan.Skill, Files: bundle.Files}}
}

func (r *runner) record(run result.Run) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = append(r.runs, run)
	r.progress()
	return r.workspace.Save(run)
}

func (r *runner) progress() {
	if r.plan.Progress != nil {
		r.plan.Progress(len(r.runs), r.plan.Total)
	}
}

// stoppedBy reports a failure that ends the evaluation.
func stoppedBy(failure *drive.Failure) error {
	code := fault.ModelFailed
	switch failure.Kind {
	case drive.Timeout:
		code = fault.ModelTimeout
	case drive.Missing:
		code = fault.NoProgram
	case drive.Login:
		code = fault.Unauthorized
	case drive.RateLimit:
		code = fault.RateLimited
	case drive.OverBudget:
		code = fault.Limit
	case drive.Interrupted:
		code = fault.Interrupted
	case drive.Crash:
	}

	return fault.New(code, "no verdict: %w", failure).
		WithHint("run this again, without --fresh, to go on from the runs that finished")
}
