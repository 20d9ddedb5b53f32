package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// An evaluation is a note beside its version, so it can be added later and changes
// no digest. The catalog's entry repeats its annotation.
const (
	evaluationType       = "application/vnd.shelf.evaluation.v1"
	evaluationPrefix     = "evaluated-"
	evaluationAnnotation = "shelf.evaluation"
)

// An Evaluation is a publisher's word on whether a version helps an agent. Nobody
// has checked it. It holds figures only, and no prompt or answer.
type Evaluation struct {
	Hash    string    `json:"hash"`              // of the content that was run
	Verdict string    `json:"verdict"`           // helps, hurts or inconclusive
	Against string    `json:"against,omitempty"` // the other version; empty if the baseline had no skill
	Agent   string    `json:"agent"`
	Model   string    `json:"model,omitempty"` // empty if the agent did not say
	Date    time.Time `json:"date"`
	Cases   int       `json:"cases"`

	// The share of checks that passed, from 0 to 1.
	PassRate     float64 `json:"pass_rate"`
	BaselineRate float64 `json:"baseline_pass_rate"`
}

// IsZero reports whether there is no evaluation.
func (e Evaluation) IsZero() bool { return e.Verdict == "" }

// Outcome gives the verdict and its figures.
func (e Evaluation) Outcome() string {
	baseline := "without it"
	if e.Against != "" {
		baseline = "with " + e.Against
	}

	return fmt.Sprintf("%s: %.0f%% of checks passed with it and %.0f%% %s, in %s",
		e.Verdict, 100*e.PassRate, 100*e.BaselineRate, baseline, text.Count(e.Cases, "case"))
}

// Setting names the agent, the model and the day.
func (e Evaluation) Setting() string {
	model := e.Model
	if model == "" {
		model = "its default model"
	}
	return fmt.Sprintf("%s with %s, %s", e.Agent, model, e.Date.Format(time.DateOnly))
}

// Evaluation returns what the publisher attached to one of [Repository.Versions],
// whose content has the given hash. It is zero if there is none for that content,
// and costs a request only if the version is Evaluated.
func (r *Repository) Evaluation(ctx context.Context, version Version, hash string) (Evaluation, error) {
	if !version.Evaluated {
		return Evaluation{}, nil
	}
	return r.readEvaluation(ctx, version.Version, hash)
}

func (r *Repository) readEvaluation(ctx context.Context, version, hash string) (Evaluation, error) {
	fields, err := r.note(ctx, evaluationType, evaluationPrefix+version)
	if errors.Is(err, ErrNotFound) || isUnreadable(err) { // a claim that cannot be read stops nothing
		return Evaluation{}, nil
	}

	evaluation := parseEvaluation(fields)
	if evaluation.Hash != hash {
		return Evaluation{}, err
	}
	return evaluation, err
}

func markEvaluated(versions []Version, tags []string) {
	evaluated := map[string]bool{}
	for _, tag := range tags {
		if version, ok := strings.CutPrefix(tag, evaluationPrefix); ok {
			evaluated[version] = true
		}
	}

	for i := range versions {
		versions[i].Evaluated = evaluated[versions[i].Version]
	}
}

// attachEvaluation publishes the latest result for the job's content, unless the
// version has that one already, or a later one from another machine.
func (r *run) attachEvaluation(ctx context.Context, j *job) error {
	result := j.result
	latest := r.opts.EvaluationOf(result.Hash)
	if latest.IsZero() || latest.Hash != result.Hash {
		return nil
	}

	if result.Status == Unchanged {
		attached, err := j.repository.readEvaluation(ctx, result.Version, result.Hash)
		if err != nil || !latest.Date.After(attached.Date) {
			return err
		}
	}

	if !r.opts.DryRun {
		note, err := newNote(evaluationType, latest.addTo(map[string]string{}))
		if err != nil {
			return err
		}
		if err := j.repository.setNote(ctx, note, evaluationPrefix+result.Version); err != nil {
			return err
		}
	}

	result.Evaluation = latest
	return nil
}

// addTo puts e among a note's fields, and returns them.
func (e Evaluation) addTo(fields map[string]string) map[string]string {
	if data, err := json.Marshal(e); err == nil && !e.IsZero() {
		fields[evaluationAnnotation] = string(data)
	}
	return fields
}

// parseEvaluation returns the zero Evaluation for one that makes no sense.
func parseEvaluation(fields map[string]string) Evaluation {
	var e Evaluation
	if json.Unmarshal([]byte(fields[evaluationAnnotation]), &e) != nil {
		return Evaluation{}
	}

	knownVerdict := slices.Contains([]string{"helps", "hurts", "inconclusive"}, e.Verdict)
	areShares := min(e.PassRate, e.BaselineRate) >= 0 && max(e.PassRate, e.BaselineRate) <= 1
	if !knownVerdict || !areShares || e.Cases < 1 {
		return Evaluation{}
	}

	e.Against, e.Agent, e.Model = shortLine(e.Against), shortLine(e.Agent), shortLine(e.Model)
	e.Date = e.Date.UTC()
	return e
}
