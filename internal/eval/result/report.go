package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// A Verdict answers whether the skill does better than the baseline.
type Verdict string

// NoVerdict is for an evaluation in which runs failed or are missing.
const (
	Helps        Verdict = "helps"
	Hurts        Verdict = "hurts"
	Inconclusive Verdict = "inconclusive"
	NoVerdict    Verdict = ""
)

// A Report sums up an evaluation. Rates and differences are fractions of 1.
type Report struct {
	Meta
	Verdict   Verdict `json:"verdict,omitempty"`
	Reason    string  `json:"reason"`               // for the verdict, or for having none
	MoreCases int     `json:"more_cases,omitempty"` // about how many more would decide

	With       Totals     `json:"with_skill"`
	Base       Totals     `json:"baseline"`
	Difference Difference `json:"difference"`
	Cases      []Case     `json:"cases"`

	PassInBoth []CaseCheck `json:"pass_in_both"` // checks that cannot tell the arms apart
	Errors     []RunError  `json:"errors"`
	Runs       []Run       `json:"-"`
}

// Totals describe one arm.
type Totals struct {
	PassRate float64  `json:"pass_rate"` // the mean over the cases graded in both arms
	Runs     int      `json:"runs"`      // that finished
	Errors   int      `json:"errors"`
	Loaded   int      `json:"loaded"`             // finished runs that read the skill
	Tokens   float64  `json:"mean_tokens"`        // of a finished run
	Seconds  float64  `json:"mean_seconds"`       // of a finished run
	Cost     *float64 `json:"cost_usd,omitempty"` // of all runs; nil if the agent does not say
}

// A Difference is the skill's pass rate less the baseline's, paired by case.
type Difference struct {
	Cases int     `json:"cases"`
	Mean  float64 `json:"mean"`
	Low   float64 `json:"low"` // with High, an interval of at least 95%
	High  float64 `json:"high"`
}

// A Case has the pass rate in each arm, or nil where no run was graded.
type Case struct {
	ID   string   `json:"id"`
	Name string   `json:"name"`
	With *float64 `json:"with_skill"`
	Base *float64 `json:"baseline"`

	withRuns, baseRuns []Run
}

// A CaseCheck names one check of one case.
type CaseCheck struct {
	Case string `json:"case"`
	Text string `json:"text"`
}

// A RunError is a run that failed. It counts in no pass rate.
type RunError struct {
	Case   string `json:"case"`
	Arm    Arm    `json:"arm"`
	Number int    `json:"run"`
	Failure
}

// Summarize compares the arms. Cases keep the order of their first runs.
func Summarize(meta Meta, runs []Run) Report {
	report := Report{Meta: meta, Runs: runs, Cases: groupByCase(runs), PassInBoth: []CaseCheck{}, Errors: []RunError{}}

	var with, base []Run
	for _, c := range report.Cases {
		with = append(with, c.withRuns...)
		base = append(base, c.baseRuns...)
		report.PassInBoth = append(report.PassInBoth, c.passInBoth()...)
	}
	report.With = totalsOf(with)
	report.Base = totalsOf(base)

	for _, run := range runs {
		if run.Failure != nil {
			report.Errors = append(report.Errors, RunError{caseName(run), run.Arm, run.Number, *run.Failure})
		} else if run.Model != "" {
			report.Model = run.Model
		}
	}

	// Showing saved runs again must not make them look newer.
	var last time.Time
	for _, run := range runs {
		if run.Date.After(last) {
			last = run.Date
		}
	}
	report.Date = cmp.Or(last, meta.Date)

	differences := report.pair()
	report.conclude(differences)
	return report
}

func caseName(run Run) string { return cmp.Or(run.CaseName, "case "+run.CaseID) }

func groupByCase(runs []Run) []Case {
	cases := []Case{}
	for _, run := range runs {
		i := slices.IndexFunc(cases, func(c Case) bool { return c.ID == run.CaseID })
		if i < 0 {
			i = len(cases)
			cases = append(cases, Case{ID: run.CaseID, Name: caseName(run)})
		}

		c := &cases[i]
		if run.Arm == WithSkill {
			c.withRuns = append(c.withRuns, run)
			c.With = passRateOf(c.withRuns)
		} else {
			c.baseRuns = append(c.baseRuns, run)
			c.Base = passRateOf(c.baseRuns)
		}
	}
	return cases
}

func graded(runs []Run) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !run.isGraded() })
}

func passRateOf(runs []Run) *float64 {
	runs = graded(runs)
	if len(runs) == 0 {
		return nil
	}
	return new(mean(runs, Run.passRate))
}

func mean(runs []Run, value func(Run) float64) float64 {
	sum := 0.0
	for _, run := range runs {
		sum += value(run)
	}
	return sum / float64(max(len(runs), 1))
}

func (c Case) isPaired() bool { return c.With != nil && c.Base != nil }

func (c Case) passInBoth() []CaseCheck {
	if !c.isPaired() {
		return nil
	}

	runs := graded(slices.Concat(c.withRuns, c.baseRuns))
	failed := map[string]bool{}
	for _, run := range runs {
		for _, check := range run.Checks {
			failed[check.Text] = failed[check.Text] || !check.Passed
		}
	}

	var checks []CaseCheck
	for _, check := range runs[0].Checks {
		if !failed[check.Text] {
			checks = append(checks, CaseCheck{c.Name, check.Text})
		}
	}
	return checks
}

func totalsOf(runs []Run) Totals {
	var totals Totals
	var finished []Run
	cost := 0.0
	for _, run := range runs {
		cost += run.Cost
		if run.HasCost || run.Cost > 0 {
			totals.Cost = &cost
		}

		if run.Failure != nil {
			totals.Errors++
			continue
		}

		finished = append(finished, run)
		if run.Loaded {
			totals.Loaded++
		}
	}

	totals.Runs = len(finished)
	totals.Tokens = mean(finished, Run.tokens)
	totals.Seconds = mean(finished, Run.seconds)
	return totals
}

// pair fills in the pass rates and the difference, and returns each case's difference in points.
func (r *Report) pair() []int {
	var differences []int
	var with, base float64
	for _, c := range r.Cases {
		if c.isPaired() {
			with += *c.With
			base += *c.Base
			differences = append(differences, points(*c.With-*c.Base))
		}
	}
	if len(differences) == 0 {
		return nil
	}

	count := len(differences)
	r.With.PassRate = with / float64(count)
	r.Base.PassRate = base / float64(count)

	low, high := interval(differences)
	r.Difference = Difference{Cases: count, Mean: r.With.PassRate - r.Base.PassRate, Low: float64(low) / 100, High: float64(high) / 100}
	return differences
}

func points(fraction float64) int { return int(math.Round(100 * fraction)) }

func (r *Report) conclude(differences []int) {
	// The runs that fail are often the hard ones, so the rest are no fair sample.
	switch {
	case len(r.Errors) > 0:
		r.Reason = fmt.Sprintf("%d of %s failed.", len(r.Errors), text.Count(len(r.Runs), "run"))
		return
	case len(r.Runs) < r.Planned:
		r.Reason = fmt.Sprintf("Only %d of %s finished.", len(r.Runs), text.Count(r.Planned, "run"))
		return
	case len(differences) == 0:
		r.Reason = "No case was graded in both arms."
		return
	}

	r.Verdict = decide(differences)
	r.Reason = tally(differences)
	if r.Verdict != Inconclusive {
		return
	}

	if len(differences) < fewestCases {
		r.Reason += fmt.Sprintf(" %s can prove nothing: a verdict takes at least %d.", text.Count(len(differences), "case"), fewestCases)
	}

	more, flat := moreCases(differences)
	r.MoreCases = more
	if flat {
		r.Reason += fmt.Sprintf(" It would take about %s to show a difference of %.0f points.", text.Count(more, "more case"), smallEffect)
	} else {
		r.Reason += fmt.Sprintf(" At this rate it would take about %s.", text.Count(more, "more case"))
	}
}

func tally(differences []int) string {
	var better, worse int
	for _, difference := range differences {
		if difference > 0 {
			better++
		} else if difference < 0 {
			worse++
		}
	}
	return fmt.Sprintf("Better in %d of %s, worse in %d.", better, text.Count(len(differences), "case"), worse)
}
