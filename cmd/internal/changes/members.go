package changes

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// projectReport is the JSON of a project with members. Its own report stays at the top.
type projectReport struct {
	Dir string `json:"dir"`
	*resolver.Report
	Error   *app.Failure    `json:"error,omitempty"`
	Members []projectReport `json:"members,omitempty"`
}

// RunInAll is [Run] for a project and its members, as from [app.App.WithMembers].
// Each is a change of its own, and one that fails does not stop the rest.
// operate may pass over a project by returning neither a report nor an error.
func RunInAll(a *app.App, cmd *cobra.Command, projects []*resolver.Project, operate func(context.Context, *resolver.Project) (*resolver.Report, error)) error {
	if len(projects) == 1 {
		return Run(a, cmd, operate)
	}

	ctx, stop := cmdutil.Interruptible(cmd)
	defer stop()

	var reports []projectReport
	var failures app.Failures
	for _, project := range projects {
		dir := app.ProjectDir(project)
		warnOfCrowding := watchCrowding(a, cmd, project)
		report, err := operate(ctx, project)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}

		if report != nil {
			if err := printUnderHeading(a, dir, report); err != nil {
				return err
			}
			warnOfCrowding(report)
			err = finish(a, report, err)
		}

		failures.Add(a, dir, err)
		reports = append(reports, projectReport{Dir: dir, Report: report, Error: a.Failure(err)})
	}

	root := reports[0]
	root.Members = reports[1:]
	if err := a.Print(root, func(*app.Page) {}); err != nil {
		return err
	}
	return failures.Err(len(projects))
}

// printUnderHeading prints a report as soon as its project is done. JSON waits for them all.
func printUnderHeading(a *app.App, dir string, report *resolver.Report) error {
	for _, warning := range report.Warnings {
		a.Warn("in %s: %s", text.Line(dir), warning)
	}
	if a.JSON {
		return nil
	}

	return a.Print(nil, func(p *app.Page) {
		p.Styled(app.Bold, "In "+text.Line(dir))
		p.Line("")
		printWithTags(a, p, report)
	})
}
