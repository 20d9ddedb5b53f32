package result

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// These are skill-creator's files. Its viewer needs exactly these names.

// An evalID is written as a number when it is one, as in the author's file.
type evalID string

func (id evalID) MarshalJSON() ([]byte, error) {
	number, err := strconv.Atoi(string(id))
	if err == nil && strconv.Itoa(number) == string(id) {
		return json.Marshal(number)
	}
	return json.Marshal(string(id))
}

type evalMetadata struct {
	ID     evalID `json:"eval_id"`
	Name   string `json:"eval_name"`
	Prompt string `json:"prompt"`
}

type timing struct {
	Tokens       int     `json:"total_tokens"`
	Milliseconds int64   `json:"duration_ms"`
	Seconds      float64 `json:"total_duration_seconds"`
}

type grading struct {
	Expectations []Graded `json:"expectations"`
	Summary      score    `json:"summary"`
}

type score struct {
	Passed   int     `json:"passed"`
	Failed   int     `json:"failed"`
	Total    int     `json:"total"`
	PassRate float64 `json:"pass_rate"`
}

type benchmark struct {
	Metadata benchmarkMetadata `json:"metadata"`
	Runs     []benchmarkRun    `json:"runs"`
	Summary  runSummary        `json:"run_summary"`
	Notes    []string          `json:"notes"`
}

type benchmarkMetadata struct {
	Version   int      `json:"shelf_format"`
	Skill     string   `json:"skill_name"`
	Model     string   `json:"executor_model"`
	Timestamp string   `json:"timestamp"`
	Evals     []evalID `json:"evals_run"`
	Runs      int      `json:"runs_per_configuration"`
}

type benchmarkRun struct {
	ID           evalID    `json:"eval_id"`
	Name         string    `json:"eval_name"`
	Arm          Arm       `json:"configuration"`
	Number       int       `json:"run_number"`
	Result       runResult `json:"result"`
	Expectations []Graded  `json:"expectations"`
}

type runResult struct {
	score
	Seconds float64 `json:"time_seconds"`
	Tokens  int     `json:"tokens"`
}

type runSummary struct {
	With    *metrics[spread] `json:"with_skill"`
	Without *metrics[spread] `json:"without_skill,omitempty"`
	Old     *metrics[spread] `json:"old_skill,omitempty"`
	Delta   metrics[string]  `json:"delta"`
}

type metrics[T spread | string] struct {
	PassRate T `json:"pass_rate"`
	Seconds  T `json:"time_seconds"`
	Tokens   T `json:"tokens"`
}

type spread struct {
	Mean   float64 `json:"mean"`
	Stddev float64 `json:"stddev"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// writeGrading writes the files that describe a run. One that failed has no
// grading.json, so that other tools do not count it as a miss either.
func (w *Workspace) writeGrading(run Run) error {
	metadata := evalMetadata{evalID(run.CaseID), caseName(run), run.Prompt}
	// The viewer looks no further than the folder above a run.
	for _, dir := range []string{w.caseDir(run), filepath.Dir(w.runDir(run))} {
		if err := writeJSON(filepath.Join(dir, "eval_metadata.json"), metadata); err != nil {
			return err
		}
	}

	err := writeJSON(filepath.Join(w.runDir(run), "timing.json"), timing{run.Tokens, run.Duration.Milliseconds(), run.seconds()})
	if err != nil || !run.isGraded() {
		return err
	}
	return writeJSON(filepath.Join(w.runDir(run), "grading.json"), grading{run.Checks, scoreOf(run)})
}

func scoreOf(run Run) score {
	return score{run.passed(), len(run.Checks) - run.passed(), len(run.Checks), run.passRate()}
}

func benchmarkOf(report Report) benchmark {
	out := benchmark{
		Metadata: benchmarkMetadata{Version: formatVersion, Skill: report.Skill, Model: report.Model, Timestamp: report.Date.UTC().Format(time.RFC3339), Evals: []evalID{}},
		Runs:     []benchmarkRun{},
		Notes:    slices.Concat([]string{report.headline() + ". " + report.Reason}, report.notes(), report.errorLines()),
	}

	var withRuns, baseRuns []Run
	for _, c := range report.Cases {
		out.Metadata.Evals = append(out.Metadata.Evals, evalID(c.ID))
		withRuns = append(withRuns, graded(c.withRuns)...)
		baseRuns = append(baseRuns, graded(c.baseRuns)...)
	}

	for _, run := range slices.Concat(withRuns, baseRuns) {
		result := runResult{scoreOf(run), run.seconds(), run.Tokens}
		out.Runs = append(out.Runs, benchmarkRun{evalID(run.CaseID), caseName(run), run.Arm, run.Number, result, run.Checks})
		out.Metadata.Runs = max(out.Metadata.Runs, run.Number)
	}

	with, base := metricsOf(withRuns), metricsOf(baseRuns)
	out.Summary.With = with
	if report.Baseline() == OldSkill {
		out.Summary.Old = base
	} else {
		out.Summary.Without = base
	}

	out.Summary.Delta = metrics[string]{
		PassRate: fmt.Sprintf("%+.2f", with.PassRate.Mean-base.PassRate.Mean),
		Seconds:  fmt.Sprintf("%+.1f", with.Seconds.Mean-base.Seconds.Mean),
		Tokens:   fmt.Sprintf("%+.0f", with.Tokens.Mean-base.Tokens.Mean),
	}
	return out
}

func metricsOf(runs []Run) *metrics[spread] {
	return &metrics[spread]{spreadOf(runs, Run.passRate), spreadOf(runs, Run.seconds), spreadOf(runs, Run.tokens)}
}

func spreadOf(runs []Run, value func(Run) float64) spread {
	if len(runs) == 0 {
		return spread{}
	}

	out := spread{Mean: mean(runs, value), Min: value(runs[0]), Max: value(runs[0])}
	squares := 0.0
	for _, run := range runs {
		out.Min = min(out.Min, value(run))
		out.Max = max(out.Max, value(run))
		deviation := value(run) - out.Mean
		squares += deviation * deviation
	}

	out.Stddev = math.Sqrt(squares / float64(max(len(runs)-1, 1)))
	return out
}
