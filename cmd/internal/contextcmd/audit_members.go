package contextcmd

import (
	"cmp"
	"context"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// projectAudit is the JSON of a project with members. Its own audit stays at the top.
type projectAudit struct {
	Dir string `json:"dir"`
	*audit.Report
	Error   *app.Failure   `json:"error,omitempty"`
	Members []projectAudit `json:"members,omitempty"`
}

// auditWithMembers audits each project in turn. The page, if asked for, is of the first.
func auditWithMembers(ctx context.Context, a *app.App, projects []*resolver.Project, flags auditFlags, page string, check bool) error {
	var audits []projectAudit
	var failures app.Failures
	for _, project := range projects {
		report, err := runAudit(ctx, a, project, flags, "")
		if fault.Is(err, fault.WrongUsage) || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
		if err == nil && check {
			err = checkAuditBudget(a, project, report)
		}

		dir := app.ProjectDir(project)
		failures.Add(a, dir, err)
		audits = append(audits, projectAudit{Dir: dir, Report: report, Error: a.Failure(err)})
	}

	root := audits[0]
	root.Members = audits[1:]
	if page != "" && root.Report != nil {
		if err := writeAuditPage(a, page, root.Report); err != nil {
			return err
		}
		a.Note("The page leaves out the members; for one of them, add -C DIR")
	}

	if err := a.Print(root, func(p *app.Page) { printAudits(p, audits) }); err != nil {
		return err
	}
	return failures.Err(len(projects))
}

func printAudits(p *app.Page, audits []projectAudit) {
	for i, one := range audits {
		if one.Report == nil {
			continue
		}
		if i > 0 {
			p.Line("")
		}

		p.Styled(app.Bold, "In "+text.Line(one.Dir))
		p.Line("")
		printAudit(p, one.Report)
	}
}
