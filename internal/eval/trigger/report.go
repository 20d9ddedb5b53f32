package trigger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// threshold is the share of runs from which a query counts as triggering, as in skill-creator.
const threshold = 0.5

// A Report says which skill took each query.
type Report struct {
	Setting
	Results   []Result `json:"results"`
	Should    Rate     `json:"should_trigger"`
	ShouldNot Rate     `json:"should_not_trigger"`
	Errors    int      `json:"errors"`  // runs that failed, which no rate counts
	NotRun    int      `json:"not_run"` // runs that never started
	Reused    int      `json:"reused"`  // runs from an earlier call

	Tokens  int      `json:"tokens"`
	Seconds float64  `json:"seconds"`
	Cost    *float64 `json:"cost_usd,omitempty"`

	Incomplete string `json:"incomplete,omitempty"` // why some runs have no result
}

// A Rate is how many finished runs loaded the skill.
type Rate struct {
	Triggers int `json:"triggers"`
	Runs     int `json:"runs"`
}

// A Result is what became of one query.
type Result struct {
	Query
	Rate
	Pass    *bool          `json:"pass"`     // nil if no run finished
	TakenBy map[string]int `json:"taken_by"` // how many runs loaded each skill
	NoSkill int            `json:"no_skill"` // how many loaded none
	Errors  []string       `json:"errors,omitempty"`
}

func (p *Plan) report(stopped string) *Report {
	r := &Report{Setting: p.Setting, Reused: p.Finished}
	for q, query := range p.Queries {
		result := Result{Query: query, TakenBy: map[string]int{}}
		for _, run := range p.attempts[q] {
			if run == nil {
				r.NotRun++
				continue
			}

			r.addSpending(run)
			if run.failure != "" {
				stopped = cmp.Or(stopped, run.failure)
				result.Errors = append(result.Errors, run.failure)
				continue
			}
			p.count(&result, run.Loaded)
		}
		r.add(result)
	}

	if lacking := r.Errors + r.NotRun; lacking > 0 {
		r.Incomplete = fmt.Sprintf("no result for %d of %s: %s", lacking, text.Count(p.Runs, "run"), stopped)
	}
	return r
}

// count adds a finished run to a result.
func (p *Plan) count(result *Result, loaded []string) {
	result.Runs++
	takers := map[string]bool{}
	for _, name := range loaded {
		switch {
		case p.isSubject(name):
			takers[p.Skill] = true
		case name != builtin.Name: // which only leads to others
			takers[name] = true
		}
	}

	for name := range takers {
		result.TakenBy[name]++
	}
	if takers[p.Skill] {
		result.Triggers++
	}
	if len(takers) == 0 {
		result.NoSkill++
	}
}

// isSubject accepts the name in the frontmatter too, which some agents use in place of the folder's.
func (p *Plan) isSubject(name string) bool { return name == p.Skill || name == p.alias }

func (r *Report) addSpending(run *attempt) {
	r.Model = cmp.Or(run.Model, r.Model)
	r.Tokens += run.Tokens
	r.Seconds += float64(run.Millis) / 1000
	if run.Cost != nil {
		r.Cost = cmp.Or(r.Cost, new(float64))
		*r.Cost += *run.Cost
	}
}

func (r *Report) add(result Result) {
	if result.Runs > 0 {
		triggers := float64(result.Triggers)/float64(result.Runs) >= threshold
		pass := triggers == result.Should
		result.Pass = &pass
	}

	total := &r.ShouldNot
	if result.Should {
		total = &r.Should
	}
	total.Triggers += result.Triggers
	total.Runs += result.Runs

	r.Errors += len(result.Errors)
	r.Results = append(r.Results, result)
}

// Spending is such as "1200 tokens, 14s and $0.03".
func (r *Report) Spending() string {
	tokens := text.Count(r.Tokens, "token")
	if r.Cost == nil {
		return fmt.Sprintf("%s and %.0fs", tokens, r.Seconds)
	}
	return fmt.Sprintf("%s, %.0fs and $%.2f", tokens, r.Seconds, *r.Cost)
}

// Wrong counts the queries that went the wrong way.
func (r *Report) Wrong() int {
	wrong := 0
	for _, result := range r.Results {
		if result.Pass != nil && !*result.Pass {
			wrong++
		}
	}
	return wrong
}

// String is such as "2 of 3 runs (67%)".
func (r Rate) String() string {
	if r.Runs == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%d of %s (%.0f%%)", r.Triggers, text.Count(r.Runs, "run"), 100*float64(r.Triggers)/float64(r.Runs))
}

// Status is the result in a word or two.
func (r Result) Status() string {
	switch {
	case r.Pass == nil && len(r.Errors) > 0:
		return "error"
	case r.Pass == nil:
		return "not run"
	case *r.Pass:
		return "ok"
	case r.Should:
		return "missed"
	}
	return "unwanted"
}

// Takers says who took the query, the most frequent first.
func (r Result) Takers() string {
	names := slices.Sorted(maps.Keys(r.TakenBy))
	slices.SortStableFunc(names, func(a, b string) int { return r.TakenBy[b] - r.TakenBy[a] })

	var parts []string
	for _, name := range names {
		parts = append(parts, fmt.Sprintf("%s %d/%d", name, r.TakenBy[name], r.Runs))
	}
	if r.NoSkill > 0 {
		parts = append(parts, fmt.Sprintf("no skill %d/%d", r.NoSkill, r.Runs))
	}
	if len(r.Errors) > 0 {
		parts = append(parts, text.Count(len(r.Errors), "error"))
	}
	return strings.Join(parts, ", ")
}
