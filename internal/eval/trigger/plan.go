// Package trigger measures whether an agent chooses a skill for the right
// requests, among the project's other skills. Start with [NewPlan], which
// starts nothing, and then call [Plan.Run].
package trigger

import (
	"fmt"
	"time"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/cases"
	"github.com/shelf-skills/shelf/skill"
)

// A Subject is the skill under test.
type Subject struct {
	Name    string
	Bundle  *skill.Bundle
	Shelved bool
}

// A Project is where the subject competes.
type Project struct {
	Root, Home string
	Skills     []index.Entry // one with the subject's name gives way to it
	Shelf      string        // the path of the shelf program, which finds shelved skills
}

// Options say how to run the queries.
type Options struct {
	Agent, Model string
	Runs, Jobs   int
	Timeout      time.Duration // of each run
	MaxCost      float64       // in dollars, of this call; 0 for no limit
	Data         string        // shelf's data folder, which keeps finished runs
	Fresh        bool          // do not reuse finished runs
	Progress     func(label string, done, total int)
}

// A Setting is what was measured.
type Setting struct {
	Skill         string `json:"skill"`
	Shelved       bool   `json:"shelved"`
	Agent         string `json:"agent"`
	Model         string `json:"model,omitempty"`
	OthersListed  int    `json:"others_listed"`
	OthersShelved int    `json:"others_shelved"`
	Listing       string `json:"listing_note,omitempty"`
}

// A Query is a request that should, or should not, load the skill.
type Query struct {
	Text   string `json:"query"`
	Should bool   `json:"should_trigger"`
}

// A Plan is the runs that a measurement takes.
type Plan struct {
	Setting
	Queries  []Query `json:"cases"`
	Runs     int     `json:"runs"`     // without the control
	Finished int     `json:"finished"` // of Runs, by an earlier call

	alias    string // the name in the frontmatter
	options  Options
	stage    stage
	store    store
	attempts [][]*attempt // by query, then by run; nil until it has run
}

// NewPlan reads the subject's queries, and the runs that are finished.
func NewPlan(subject Subject, project Project, options Options) (*Plan, error) {
	suite, err := cases.Load(subject.Bundle)
	if err != nil {
		return nil, err
	}
	if len(suite.Triggers) == 0 {
		return nil, fault.New(fault.NotFound, "%s has no trigger queries", subject.Name).
			WithHint(`write %s as [{"query": "…", "should_trigger": true}], or draft it with --request and --answer, or --model`, cases.TriggersFile)
	}
	if subject.Bundle.Hidden {
		return nil, fault.New(fault.UserOnly, "%s sets disable-model-invocation, so no query would load it", subject.Name).
			WithHint("evaluate a copy without that line")
	}
	if options.MaxCost > 0 {
		options.Jobs = 1 // runs side by side could each spend all that is left
	}

	stage, err := newStage(subject, project, options.Agent)
	if err != nil {
		return nil, err
	}

	p := &Plan{alias: subject.Bundle.Name, options: options, stage: stage, store: openStore(options, subject.Name, stage)}
	p.Setting = Setting{
		Skill: subject.Name, Shelved: subject.Shelved, Agent: options.Agent, Model: options.Model,
		Listing: listingNote(subject, project, options.Agent),
	}
	for _, other := range stage.skills[1:] {
		if other.Name == p.alias {
			p.alias = subject.Name // the name is the other skill's
		}
		if other.Shelved {
			p.OthersShelved++
		} else {
			p.OthersListed++
		}
	}

	for _, trigger := range suite.Triggers {
		p.addQuery(Query{Text: trigger.Query, Should: trigger.Should})
	}
	return p, nil
}

func (p *Plan) addQuery(query Query) {
	attempts := make([]*attempt, p.options.Runs)
	for n := range attempts {
		if !p.options.Fresh {
			attempts[n] = p.store.read(query.Text, n)
		}
		if attempts[n] != nil {
			p.Finished++
		}
	}

	p.Queries = append(p.Queries, query)
	p.attempts = append(p.attempts, attempts)
	p.Runs += len(attempts)
}

// String says what is to be run.
func (p *Plan) String() string {
	work := "All have finished."
	if p.Finished < p.Runs {
		work = "To do: a control and " + text.Count(p.Runs-p.Finished, "run") + "."
	}
	return fmt.Sprintf("%s of %s for each query, with %s %s. %s", text.Count(p.options.Runs, "run"), p.Agent, p.Skill, p.Where(), work)
}

// Where is a phrase that says where the skill stood.
func (s Setting) Where() string {
	place := "listed"
	if s.Shelved {
		place = "shelved"
	}
	return fmt.Sprintf("%s, beside %d listed and %d shelved", place, s.OthersListed, s.OthersShelved)
}
