package trigger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/eval/drive"
)

// A Runner does one job, as a [drive.Agent] does.
type Runner func(context.Context, drive.Job) drive.Outcome

// A measurement is a plan under way.
type measurement struct {
	*Plan
	runner Runner

	mu      sync.Mutex
	done    int
	spent   float64
	stopped string // why no more runs start
}

// Run does the control, and then each run that is not finished. If some run
// fails or never starts, the report says so in Incomplete.
func (p *Plan) Run(ctx context.Context, runner Runner) (*Report, error) {
	m := &measurement{Plan: p, runner: runner, done: p.Finished}
	if p.Finished < p.Runs {
		if err := m.control(ctx); err != nil {
			return nil, err
		}
	}

	group, running := errgroup.WithContext(ctx)
	group.SetLimit(p.options.Jobs)
	for n := range p.options.Runs { // every query once, before any twice
		for q := range p.Queries {
			if p.attempts[q][n] == nil {
				group.Go(func() error { return m.ask(running, q, n) })
			}
		}
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return p.report(m.stopped), nil
}

// control asks for the skill by name. If even that does not load it, a low
// rate would be the fault of the set-up, and not of the skill.
func (m *measurement) control(ctx context.Context) error {
	prompt := fmt.Sprintf("Use the %s skill: load it now, do nothing that it says, and reply with OK.", m.Skill)
	if m.Shelved {
		prompt += fmt.Sprintf(" It is not listed, so run: shelf load %s", m.Skill)
	}

	m.options.Progress("Running the control", 0, 1)
	outcome := m.runner(ctx, m.job(prompt))
	m.spent += outcome.Cost

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case outcome.Failure != nil:
		return fault.New(fault.ModelFailed, "nothing was measured: %w", outcome.Failure)
	case !slices.ContainsFunc(outcome.Loaded, m.isSubject):
		return fault.New(fault.ModelFailed, "nothing was measured: in the control, %s was told to load %s and did not", m.Agent, m.Skill).
			WithHint("%s", strings.TrimSpace(m.Listing+" Check that the agent can load it, with shelf lint and shelf audit."))
	case m.options.MaxCost > 0 && !outcome.HasCost:
		return fault.Usage("%s reports no cost, so --max-cost cannot bound it", m.Agent).WithHint("bound it with --runs and --timeout")
	}
	m.options.Progress("Running queries", m.done, m.Runs)
	return nil
}

func (m *measurement) job(prompt string) drive.Job {
	job := m.stage.job(prompt)
	job.Model, job.Timeout = m.options.Model, m.options.Timeout
	if m.options.MaxCost > 0 {
		job.MaxCost = m.options.MaxCost - m.spent
	}
	return job
}

// ask does run n of query q.
func (m *measurement) ask(ctx context.Context, q, n int) error {
	query := m.Queries[q].Text
	job, ok := m.next(query)
	if !ok || ctx.Err() != nil {
		return ctx.Err()
	}
	outcome := m.runner(ctx, job)

	result := attempt{Loaded: outcome.Loaded, Model: outcome.Model, Tokens: outcome.Tokens, Millis: outcome.Duration.Milliseconds()}
	if outcome.HasCost {
		result.Cost = &outcome.Cost
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.attempts[q][n] = &result
	m.spent += outcome.Cost
	m.done++
	m.options.Progress("Running queries", m.done, m.Runs)

	if outcome.Failure == nil {
		return m.store.write(query, n, result)
	}

	result.failure = outcome.Failure.Message
	mayPass := outcome.Failure.Kind == drive.Timeout || outcome.Failure.Kind == drive.Crash
	costUnknown := m.options.MaxCost > 0 && !outcome.HasCost // so the limit may be passed already
	if !mayPass || costUnknown {
		m.stopped = result.failure
	}
	return nil
}

// next returns the job for a query, unless no more may start.
func (m *measurement) next(query string) (drive.Job, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()

	if m.options.MaxCost > 0 && m.spent >= m.options.MaxCost {
		m.stopped = fmt.Sprintf("the runs reached --max-cost, at $%.2f", m.spent)
	}
	return m.job(query), m.stopped == ""
}
