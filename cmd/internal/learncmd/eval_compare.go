package learncmd

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/internal/eval/result"
	"github.com/shelf-skills/shelf/skill"
)

// compareSkill plans, asks, runs and reports. A nil present means the agent alone.
func compareSkill(a *app.App, cmd *cobra.Command, proposed, present *skill.Bundle, opts evalOptions) error {
	opts.Progress = func(done, total int) { a.ShowProgress("running", done, total) }
	plan, err := eval.NewPlan(proposed, present, opts.Options)
	if err != nil {
		return err
	}
	if opts.dryRun {
		return printEvalPlan(a, plan)
	}

	if plan.Left() == 0 {
		a.Note("These runs finished earlier. Do them again with --fresh.")
	} else if err := confirmEval(a, plan, opts.yes); err != nil {
		return err
	}

	ctx, stop := whileAgentsRun(cmd)
	report, err := plan.Run(ctx)
	stop()

	if plan.Spent >= 0.01 {
		a.Note("This call spent $%.2f, counting the control and any judge.", plan.Spent)
	}
	if err != nil {
		return err
	}
	return printEvalReport(a, report, plan.Dir, opts)
}

func confirmEval(a *app.App, plan *eval.Plan, yes bool) error {
	if _, err := drive.Find(plan.Agent); err != nil {
		return err
	}

	a.Note("%s. %s", plan, workLeft(plan))
	return confirmSpending(a, yes)
}

func confirmSpending(a *app.App, yes bool) error {
	if yes || !a.Interactive() {
		return nil
	}
	if agreed, _ := a.Confirm("This spends tokens on your account. Start?"); !agreed {
		return fault.New(fault.Interrupted, "nothing was run")
	}
	return nil
}

func workLeft(plan *eval.Plan) string {
	if plan.Left() == 0 {
		return "All have finished."
	}

	work := "To do: a control and " + text.Count(plan.Left(), "run")
	if judged := plan.Judged(); judged > 0 {
		work += ", with " + text.Count(judged, "call") + " to a judge"
	}
	return work + "."
}

func printEvalPlan(a *app.App, plan *eval.Plan) error {
	type plannedCase struct {
		ID     string   `json:"id"`
		Name   string   `json:"name,omitempty"`
		Prompt string   `json:"prompt"`
		Files  []string `json:"files"`
		Checks []string `json:"checks"`
	}

	var planned []plannedCase
	for _, task := range plan.Cases {
		entry := plannedCase{ID: task.ID, Name: task.Name, Prompt: task.Prompt, Files: []string{}}
		for _, file := range task.Files {
			entry.Files = append(entry.Files, file.Path)
		}
		for _, check := range task.Checks {
			entry.Checks = append(entry.Checks, check.Text)
		}
		planned = append(planned, entry)
	}

	summary := struct {
		Skill       string        `json:"skill"`
		Agent       string        `json:"agent"`
		Against     string        `json:"against,omitempty"`
		Cases       []plannedCase `json:"cases"`
		Runs        int           `json:"runs"`
		RunsPerCase int           `json:"runs_per_case"`
		Left        int           `json:"runs_left"`
		JudgeCalls  int           `json:"judge_calls"`
	}{plan.Skill, plan.Agent, plan.Against, planned, plan.Total, plan.Runs, plan.Left(), plan.Judged()}

	return a.Print(summary, func(p *app.Page) {
		var rows [][]string
		for _, task := range planned {
			name := app.Clip(text.Line(cmp.Or(task.Name, task.ID)), 24)
			rows = append(rows, []string{name, text.Count(len(task.Checks), "check"), app.Clip(text.Line(task.Prompt), 44)})
		}

		p.Table([]string{"CASE", "CHECKS", "PROMPT"}, rows)
		p.Line("\n%s.\n%s", plan, workLeft(plan))
		p.Line("Dry run: nothing was started.")
	})
}

func printEvalReport(a *app.App, report result.Report, dir string, opts evalOptions) error {
	summary := struct {
		result.Report

		Path string `json:"path"`
	}{report, dir}

	err := a.Print(summary, func(p *app.Page) {
		p.Styled(app.Plain, report.Text())
		p.Line("Results: %s", app.ShortPath(dir))
	})
	if err != nil {
		return err
	}

	if opts.html != "" {
		if err := writeEvalPage(report, opts.html); err != nil {
			return err
		}
		a.Note("Wrote %s", opts.html)
	}

	switch {
	case report.Verdict == result.NoVerdict:
		return fault.New(fault.ModelFailed, "no verdict: %s failed", text.Count(len(report.Errors), "run")).
			WithHint("run this again, without --fresh, to try only those")
	case report.Verdict == result.Hurts && opts.check:
		return fault.Check(fault.Failed, "%s hurts", report.Skill)
	}
	return nil
}

func writeEvalPage(report result.Report, path string) error {
	page, err := report.HTML()
	if err != nil {
		return err
	}
	return os.WriteFile(path, page, 0o600)
}
