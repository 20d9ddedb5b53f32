package view

import (
	"net/http"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/connect/hook"
	"github.com/shelf-skills/shelf/resolver"
)

const largeWindow = 1_000_000

type contextPage struct {
	frame
	Report      *audit.Report
	LargeWindow bool
	Warnings    []string
	Uninstalled []string // locked skills that agents do not find as the lock has them

	Agents []agentPicture
	Budget gauge // the project's own; its Limit is 0 if it sets none
	Hooks  hookText
	Skills []skillRow
}

// hookText is what shelf's hooks give Claude Code.
type hookText struct {
	SetUp          bool
	Memories, Note string // at the start
	Prompt, Reply  string // for a prompt that the viewer tries
}

// showContext shows what it can. A part that cannot be read becomes a warning.
func (s *site) showContext(w http.ResponseWriter, r *http.Request) {
	project, err := s.project()
	if err != nil {
		s.fail(w, r, err)
		return
	}

	p := contextPage{frame: s.frame(tabContext, "Context"), LargeWindow: r.FormValue("window") == "1m"}
	if err := s.measure(&p, r, project); err != nil {
		s.fail(w, r, err)
		return
	}

	p.Hooks.SetUp = agent.ClaudeConfig(s.root, s.dirs.User).RunsOn("SessionStart", agent.HookCommand)
	p.Hooks.Prompt = r.FormValue("prompt")
	p.Hooks.Reply, err = hook.Suggest(project, p.Hooks.Prompt, s.dirs)
	p.warn("The prompt could not be tried", err)

	p.Warnings = append(p.Warnings, p.Report.Warnings...)
	p.Agents = pictures(p.Report)

	p.Budget, err = projectBudget(project, p.Report)
	p.warn("The project’s budget is not known", err)

	locked, err := project.List(r.Context())
	p.warn("Edits are not known", err)
	p.Skills = skillRows(p.Report, locked)

	for _, status := range locked {
		if !status.Installed {
			p.Uninstalled = append(p.Uninstalled, status.Name)
		}
	}
	p.Warnings = append(p.Warnings, project.LostEdits()...)

	s.render(w, r, http.StatusOK, "context", p)
}

func (p *contextPage) warn(what string, err error) {
	if err != nil {
		p.Warnings = append(p.Warnings, what+": "+err.Error())
	}
}

// measure audits the project as shelf audit does.
func (s *site) measure(p *contextPage, r *http.Request, project *resolver.Project) (err error) {
	p.Hooks.Memories, p.Hooks.Note, err = hook.Recall(s.root, s.dirs)
	p.warn("Memories or notes were not counted", err)

	agents, err := project.Agents()
	p.warn("The project’s agents are not known", err)

	opts := audit.Options{
		Root: s.root, Home: s.dirs.User, Cache: s.dirs.Cache,
		Agents: agents, Detect: true, History: &audit.History{},
		MemoryIndex: p.Hooks.Memories, ActiveNote: p.Hooks.Note,
	}
	if p.LargeWindow {
		opts.Window = largeWindow
	}

	p.Report, err = audit.Run(r.Context(), opts)
	return err
}

func projectBudget(project *resolver.Project, report *audit.Report) (gauge, error) {
	budget, err := project.Budget()
	if err != nil || budget.Index == 0 {
		return gauge{}, err
	}

	memories, err := project.MemoryTokens()
	return gauge{Used: report.ProjectTokens() + memories, Limit: budget.Index}, err
}
