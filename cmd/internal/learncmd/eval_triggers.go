package learncmd

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/internal/eval/trigger"
	"github.com/shelf-skills/shelf/skill"
)

// measureTriggers plans, asks, runs and reports a skill's trigger queries.
func measureTriggers(a *app.App, cmd *cobra.Command, bundle *skill.Bundle, opts evalOptions) error {
	plan, err := planTriggers(a, bundle, opts)
	if err != nil {
		return err
	}
	if opts.dryRun {
		return printTriggerPlan(a, plan)
	}

	var runner trigger.Runner
	if plan.Finished == plan.Runs {
		a.Note("These runs finished earlier. Do them again with --fresh.")
	} else {
		agent, err := drive.Find(plan.Agent)
		if err != nil {
			return err
		}
		runner = agent.Run

		a.Note("%s", plan)
		if err := confirmSpending(a, opts.yes); err != nil {
			return err
		}
	}

	ctx, stop := whileAgentsRun(cmd)
	defer stop()
	report, err := plan.Run(ctx, runner)
	if err != nil {
		return err
	}
	return printTriggerReport(a, report, opts.check)
}

func planTriggers(a *app.App, bundle *skill.Bundle, opts evalOptions) (*trigger.Plan, error) {
	root, dirs, err := a.Folders()
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}

	ix, err := a.Index()
	if err != nil {
		return nil, err
	}
	catalog, err := ix.Scan()
	if err != nil {
		return nil, err
	}

	// A source folder stands where its installed copy does.
	shelved := slices.ContainsFunc(catalog.Skills, func(entry index.Entry) bool { return entry.Name == bundle.Folder && entry.Shelved })

	subject := trigger.Subject{Name: bundle.Folder, Bundle: bundle, Shelved: shelved}
	project := trigger.Project{Root: root, Home: dirs.User, Skills: catalog.Skills, Shelf: program}
	return trigger.NewPlan(subject, project, trigger.Options{
		Agent: opts.Agent, Model: opts.Model, Runs: opts.Runs, Jobs: opts.Jobs, Timeout: opts.Timeout,
		MaxCost: opts.MaxCost, Data: dirs.Data, Fresh: opts.Fresh, Progress: a.ShowProgress,
	})
}

func printTriggerPlan(a *app.App, plan *trigger.Plan) error {
	return a.Print(plan, func(p *app.Page) {
		var rows [][]string
		for _, query := range plan.Queries {
			rows = append(rows, queryCells(query))
		}

		p.Table([]string{"SHOULD", "QUERY"}, rows)
		p.Line("\n%s", plan)
		if plan.Listing != "" {
			p.Line("%s", plan.Listing)
		}
		p.Line("Dry run: nothing was started.")
	})
}

func queryCells(query trigger.Query) []string {
	should := "no"
	if query.Should {
		should = "yes"
	}
	return []string{should, app.Clip(text.Line(query.Text), 44)}
}

func printTriggerReport(a *app.App, report *trigger.Report, check bool) error {
	err := a.Print(report, func(p *app.Page) {
		var rows [][]string
		for _, result := range report.Results {
			rows = append(rows, append(queryCells(result.Query), result.Status(), result.Takers()))
		}

		p.Table([]string{"SHOULD", "QUERY", "RESULT", "TAKEN BY"}, rows)
		p.Line("\n%s in %s: %s", report.Skill, report.Agent, report.Where())
		p.Line("Loaded when it should:     %s", report.Should)
		p.Line("Loaded when it should not: %s", report.ShouldNot)
		p.Line("The queries took %s.", report.Spending())
		if report.Listing != "" {
			p.Line("%s", report.Listing)
		}
	})

	switch {
	case err != nil:
		return err
	case report.Incomplete != "":
		return fault.New(fault.ModelFailed, "%s", report.Incomplete).WithHint("the same command tries only those again")
	case check && report.Wrong() > 0:
		return fault.Check(fault.Failed, "%s went the wrong way for %d of the queries", report.Skill, report.Wrong())
	}
	return nil
}
