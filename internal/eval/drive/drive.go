// Package drive runs the user's own installed agent on one prompt, in a new
// folder, with only the skills that it is given. Each agent has a file that
// builds its command line and reads its output.
package drive

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/skill"
)

// DefaultTimeout bounds a job that names no time-out.
const DefaultTimeout = 5 * time.Minute

// A Skill is installed for one job. Its evals folder is left out.
type Skill struct {
	Name    string
	Files   []skill.File
	Shelved bool // it goes where only the shelf command finds it
}

// Visible returns the files that the agent gets: not those that hold the answers.
func (s Skill) Visible() []skill.File {
	return slices.DeleteFunc(slices.Clone(s.Files), func(file skill.File) bool {
		return strings.HasPrefix(strings.ToLower(file.Path), "evals/")
	})
}

// A Job is one prompt, and all that the agent may see.
type Job struct {
	Prompt   string
	Model    string // empty for the user's usual one
	Skills   []Skill
	Files    []skill.File // the inputs
	Timeout  time.Duration
	MaxCost  float64                // in dollars, where the agent can stop itself; 0 for no limit
	Prepare  func(dir string) error // runs last before the agent starts
	Env      []string               // further variables, as NAME=VALUE
	Allow    []string               // commands that may run unasked, such as "shelf search"
	Programs []skill.File           // put first on the agent's PATH

	textOnly bool // a question, which needs no tools
}

// An Outcome is what the agent did.
type Outcome struct {
	Answer   string
	Files    []skill.File // made or changed
	Loaded   []string     // the skills that it loaded, in order
	Listed   []string     // the skills that it was offered, where it says
	Commands []string
	Model    string
	Tokens   int
	Cost     float64
	HasCost  bool
	Duration time.Duration
	Failure  *Failure // nil if the agent finished
}

// An Agent is an installed agent. It can run several jobs at once.
type Agent struct {
	ID     string
	Path   string
	driver driver
}

// A driver is what differs between agents.
type driver struct {
	program   string // on PATH
	skillsDir string // in the working folder, with slashes
	signIn    string // what to do about a refused login

	// ready, if set, says why the agent cannot run at all, as for want of a key.
	ready func() error
	// start returns the command line. It may write settings outside at.work.
	start func(job Job, at folders) (invocation, error)
	// read understands the output, which may be cut short. It sets Failure for
	// an error that the agent reports, and says whether the agent reached its end.
	read func(stdout string, job Job) (outcome Outcome, finished bool)
}

// An invocation is how to start an agent.
type invocation struct {
	args  []string
	env   []string // over the user's own
	stdin string
}

// Run does one job. Whatever goes wrong is the outcome's Failure.
func (a *Agent) Run(ctx context.Context, job Job) Outcome {
	job.Timeout = cmp.Or(job.Timeout, DefaultTimeout)

	at, err := newFolders()
	if err != nil {
		return notStarted(err)
	}
	defer os.RemoveAll(at.root)

	if err := at.fill(job, a.driver.skillsDir); err != nil {
		return notStarted(err)
	}
	call, err := a.driver.start(job, at)
	if err != nil {
		return notStarted(err)
	}
	call.env = append(call.env, job.Env...)
	before := stamps(at.work)

	limited, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	began := time.Now()
	ended := execute(limited, a.Path, call, at)

	outcome, finished := a.driver.read(ended.stdout, job)
	outcome.Duration = time.Since(began)
	outcome.Files = changedFiles(at.work, before)

	switch {
	case finished && outcome.Failure == nil && ended.err == nil:
	case ctx.Err() != nil:
		outcome.Failure = &Failure{Kind: Interrupted, Message: a.driver.program + " was interrupted"}
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		outcome.Failure = a.timedOut(job.Timeout, outcome.Failure)
	default:
		outcome.Failure = a.failed(ended, outcome.Failure)
	}
	return outcome
}

// Ask puts a question to the agent's model, with no skills or files. Of the
// job it uses Prompt, Model, Timeout and MaxCost.
func (a *Agent) Ask(ctx context.Context, job Job) Outcome {
	return a.Run(ctx, Job{Prompt: job.Prompt, Model: job.Model, Timeout: job.Timeout, MaxCost: job.MaxCost, textOnly: true})
}
