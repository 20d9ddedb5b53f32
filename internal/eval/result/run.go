// Package result turns the runs of an evaluation into a report, and stores both.
//
// Start with [Summarize]. [Open] gives the folder that keeps finished runs, in
// skill-creator's layout, and [Latest] finds the last report on some content.
//
// The case is the unit of evidence: more runs of one case make its score
// steadier, but never count as more cases.
package result

import (
	"time"

	"github.com/shelf-skills/shelf/skill"
)

// An Arm is one side of the comparison, under skill-creator's name for it.
type Arm string

// WithSkill is compared with one of the other two.
const (
	WithSkill    Arm = "with_skill"
	WithoutSkill Arm = "without_skill"
	OldSkill     Arm = "old_skill"
)

// Meta says what was compared, and by which agent.
type Meta struct {
	Skill       string    `json:"skill"`
	Version     string    `json:"version,omitempty"`
	ContentHash string    `json:"content_hash"`
	Against     string    `json:"against,omitempty"` // the baseline's version; empty for no skill
	AgainstHash string    `json:"against_hash,omitempty"`
	Agent       string    `json:"agent"`
	Model       string    `json:"model,omitempty"` // as asked for; a report has the one that answered
	Judge       string    `json:"judge,omitempty"`
	Date        time.Time `json:"date"`
	Planned     int       `json:"planned_runs"` // in both arms together; with fewer there is no verdict
}

// Baseline is the arm that the skill is compared with.
func (m Meta) Baseline() Arm {
	if m.Against == "" && m.AgainstHash == "" {
		return WithoutSkill
	}
	return OldSkill
}

// A Run is one attempt at one case in one arm.
type Run struct {
	CaseID   string `json:"case_id"`
	CaseName string `json:"case_name,omitempty"`
	CaseKey  string `json:"case_key,omitempty"` // changes when the case does
	Prompt   string `json:"prompt"`
	Arm      Arm    `json:"arm"`
	Number   int    `json:"number"` // from 1

	Date     time.Time     `json:"date,omitzero"` // of the call that did it
	Checks   []Graded      `json:"checks"`
	Answer   string        `json:"answer"`
	Files    []skill.File  `json:"-"` // made or changed by the agent
	Model    string        `json:"model,omitempty"`
	Tokens   int           `json:"tokens"`
	Cost     float64       `json:"cost_usd"`
	HasCost  bool          `json:"has_cost"`
	Duration time.Duration `json:"duration_ns"`
	Loaded   bool          `json:"loaded"` // whether the agent read the skill
	Failure  *Failure      `json:"failure,omitempty"`
}

// Graded is one check of one run.
type Graded struct {
	Text     string `json:"text"`
	Passed   bool   `json:"passed"`
	Evidence string `json:"evidence"`
}

// A Failure is why a run has no grade, such as a time-out or a refused login.
type Failure struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func (r Run) isGraded() bool { return r.Failure == nil && len(r.Checks) > 0 }

func (r Run) passed() int {
	count := 0
	for _, check := range r.Checks {
		if check.Passed {
			count++
		}
	}
	return count
}

func (r Run) passRate() float64 { return float64(r.passed()) / float64(max(len(r.Checks), 1)) }
func (r Run) seconds() float64  { return r.Duration.Seconds() }
func (r Run) tokens() float64   { return float64(r.Tokens) }
