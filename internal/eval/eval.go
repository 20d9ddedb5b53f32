// Package eval shows whether a skill helps. It runs the skill's cases in the
// user's own agent, with the skill and with a baseline, and grades the results.
//
// Start with [NewPlan], which shows the work, and then call [Plan.Run].
package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/skill"
)

// What an evaluation does unless it is told otherwise.
const (
	DefaultRuns = 3
	DefaultJobs = 2
)

// Options bound an evaluation. The zero value of each is its default.
type Options struct {
	Agent   string
	Model   string
	Against string // what the report calls the present version
	Runs    int    // of each case, in each arm
	Jobs    int
	Timeout time.Duration // of one run
	MaxCost float64       // in dollars, for this call
	Fresh   bool          // do finished runs again

	Progress func(done, total int)
}

// A Plan is the work of one evaluation. Making one starts and writes nothing.
type Plan struct {
	Options

	Skill string
	Cases []cases.Case
	Total int     // runs, in both arms
	Dir   string  // holds the results, once the plan has run
	Spent float64 // dollars that running it took, even if it failed

	proposed *skill.Bundle
	dirs     home.Dirs
	meta     result.Meta
	finished []result.Run
	steps    []step
}

// A step is a run that is still to be done.
type step struct {
	run    result.Run
	task   cases.Case
	bundle *skill.Bundle // nil for the agent alone
}

// NewPlan lists the runs of proposed's cases, with it and with present, and finds
// those that an earlier call finished. A nil present means the agent alone.
func NewPlan(proposed, present *skill.Bundle, opts Options) (*Plan, error) {
	tasks, err := tasksOf(proposed)
	if err != nil {
		return nil, err
	}

	dirs, err := home.Find()
	if err != nil {
		return nil, err
	}

	p := &Plan{Options: opts.withDefaults(), Skill: proposed.Folder, Cases: tasks, proposed: proposed, dirs: dirs}
	p.Total = 2 * p.Runs * len(tasks)
	p.meta = result.Meta{
		Skill:       p.Skill,
		Version:     proposed.Version,
		ContentHash: proposed.Hash(),
		Agent:       p.Agent,
		Model:       p.Model,
		Date:        time.Now().UTC(),
		Planned:     p.Total,
	}
	if present != nil {
		p.Against = cmp.Or(p.Against, "the present version")
		p.meta.Against, p.meta.AgainstHash = p.Against, present.Hash()
	}
	return p, p.listSteps(present)
}

func (o Options) withDefaults() Options {
	if o.Agent == "" {
		o.Agent = DefaultAgent(nil)
	}

	o.Runs = cmp.Or(o.Runs, DefaultRuns)
	o.Jobs = cmp.Or(o.Jobs, DefaultJobs)
	o.Timeout = cmp.Or(o.Timeout, drive.DefaultTimeout)
	if o.MaxCost > 0 {
		o.Jobs = 1 // runs side by side could each spend all that is left
	}
	return o
}

// DefaultAgent returns the first agent that is ready to run, trying the preferred ones first.
func DefaultAgent(preferred []string) string {
	known := drive.IDs()
	candidates := slices.DeleteFunc(slices.Concat(preferred, known), func(id string) bool { return !slices.Contains(known, id) })
	for _, id := range candidates {
		if _, err := drive.Find(id); err == nil {
			return id
		}
	}
	return candidates[0]
}

func tasksOf(bundle *skill.Bundle) ([]cases.Case, error) {
	suite, err := cases.Load(bundle)
	switch {
	case err != nil:
		return nil, err
	case len(suite.Cases) == 0 && len(suite.Triggers) > 0:
		return nil, fault.New(fault.NotFound, "%s has trigger queries, but no cases in %s", bundle.Folder, cases.CasesFile).
			WithHint("run those with --triggers, or draft cases with --model claude, or with --request and --answer")
	case len(suite.Cases) == 0:
		return nil, fault.New(fault.NotFound, "%s has no cases in %s", bundle.Folder, cases.CasesFile).
			WithHint("draft some with --model claude, or in any chat with --request and --answer")
	case bundle.Hidden:
		return nil, fault.New(fault.UserOnly, "%s sets disable-model-invocation, so no agent would load it for a case", bundle.Folder).
			WithHint("evaluate a copy without that line")
	}
	return suite.Cases, nil
}

// listSteps keeps the arms side by side, so that a model's bad hour hits both.
func (p *Plan) listSteps(present *skill.Bundle) error {
	earlier := result.Find(p.dirs, p.meta)
	bundles := map[result.Arm]*skill.Bundle{result.WithSkill: p.proposed, p.meta.Baseline(): present}

	for _, task := range p.Cases {
		content, err := json.Marshal(task)
		if err != nil {
			return err
		}

		run := result.Run{CaseID: task.ID, CaseName: task.Name, CaseKey: fmt.Sprintf("%x", sha256.Sum256(content)), Prompt: task.Prompt}
		for run.Number = 1; run.Number <= p.Runs; run.Number++ {
			for _, run.Arm = range []result.Arm{result.WithSkill, p.meta.Baseline()} {
				if saved, ok := earlier.Finished(run); ok && !p.Fresh {
					p.finished = append(p.finished, saved)
				} else {
					p.steps = append(p.steps, step{run: run, task: task, bundle: bundles[run.Arm]})
				}
			}
		}
	}
	return nil
}

// Left counts the runs that are still to be done.
func (p *Plan) Left() int { return len(p.steps) }

// Judged counts the runs left that need a model to grade them.
func (p *Plan) Judged() int {
	count := 0
	for _, next := range p.steps {
		if _, open := gradeByCode(next.task, "", nil); len(open) > 0 {
			count++
		}
	}
	return count
}

// String describes the plan in one line.
func (p *Plan) String() string {
	baseline := "without it"
	if p.meta.Against != "" {
		baseline = "with " + p.meta.Against
	}

	return fmt.Sprintf("%s, %s each with %s and %s: %d runs of %s",
		text.Count(len(p.Cases), "case"), text.Count(p.Runs, "run"), p.Skill, baseline, p.Total, p.Agent)
}

// Run does the runs that are left, saving each as it ends. If some fail, the
// report has no verdict. A failure that all would share is an error.
func (p *Plan) Run(ctx context.Context) (result.Report, error) {
	r := &runner{plan: p, runs: slices.Clone(p.finished)}
	var err error
	if p.Left() > 0 {
		if r.agent, err = drive.Find(p.Agent); err != nil {
			return result.Report{}, err
		}
	}

	if r.workspace, err = result.Open(p.dirs, p.meta); err != nil {
		return result.Report{}, err
	}

	p.Dir = r.workspace.Dir
	if p.Left() > 0 {
		err := r.runAll(ctx, p.steps)
		p.Spent = r.spent
		if err != nil {
			return result.Report{}, err
		}
	}

	p.sortRuns(r.runs)
	report := result.Summarize(p.meta, r.runs)
	return report, r.workspace.Finish(report)
}

// sortRuns restores the author's order, since runs end in any.
func (p *Plan) sortRuns(runs []result.Run) {
	position := map[string]int{}
	for i, task := range p.Cases {
		position[task.ID] = i
	}

	slices.SortFunc(runs, func(a, b result.Run) int {
		return cmp.Or(position[a.CaseID]-position[b.CaseID], a.Number-b.Number, cmp.Compare(a.Arm, b.Arm))
	})
}
