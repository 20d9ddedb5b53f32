package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/home"
	"github.com/shelf-skills/shelf/internal/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newAuditCmd(a *app) *cobra.Command {
	var window string
	var check bool
	var exports auditExports
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Show what each skill costs in context",
		Example: "  shelf audit --window 1m\n  shelf audit --check",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("base") {
				return a.compareAudit(cmd, exports.base)
			}
			size, err := strconv.Atoi(strings.NewReplacer("k", "000", "m", "000000").Replace(strings.ToLower(window)))
			if err != nil || size < 1 {
				return fault.Usage("%q is not a window size", window).WithHint("for example: --window 200k or --window 1m")
			}
			project, err := a.project()
			if err != nil {
				return err
			}
			dirs, err := home.Find()
			if err != nil {
				return err
			}
			opts := audit.Options{Root: project.Root(), Home: dirs.User, Window: size}
			report, err := audit.Run(cmd.Context(), opts)
			if err != nil {
				return err
			}
			for _, warning := range report.Warnings {
				a.warn("%s", text.Line(warning))
			}
			if err := a.writeAuditPage(exports.html, report); err != nil {
				return err
			}
			if check {
				if err := checkAuditBudget(project, report); err != nil {
					return err
				}
			}
			return a.print(report, func(p *page) { printAudit(p, report) })
		},
	}
	cmd.Flags().StringVar(&window, "window", "200k", "the model's context window, in `TOKENS`")
	cmd.Flags().BoolVar(&check, "check", false, "exit 3 if the project is over its [budget]")
	exports.flags(cmd)
	cmd.MarkFlagsMutuallyExclusive("base", "check")
	return cmd
}

// checkAuditBudget counts project skills only, so every machine agrees.
func checkAuditBudget(project *resolver.Project, report *audit.Report) error {
	budget, err := project.Budget()
	if err != nil {
		return err
	}
	var over []string
	total := 0
	for _, s := range report.Skills {
		if s.Scope != "project" {
			continue
		}
		total += s.AlwaysOn
		if budget.Body > 0 && s.Tokens.Body > budget.Body {
			over = append(over, fmt.Sprintf("the body of %s is %d tokens of %d", s.Name, s.Tokens.Body, budget.Body))
		}
	}
	if budget.Index > 0 && total > budget.Index {
		over = append(over, fmt.Sprintf("the index is %d tokens of %d", total, budget.Index))
	}
	if len(over) == 0 {
		return nil
	}
	return fault.Check("budget", "over budget: %s", strings.Join(over, "; ")).WithHint("shorten or shelve skills, or raise [budget] in shelf.toml")
}

func printAudit(p *page, r *audit.Report) {
	p.line("%s, %d tokens always on (o200k; an estimate for other models)", text.Count(len(r.Skills), "skill"), r.AlwaysOn)
	var rows [][]string
	for _, s := range r.Skills[:min(len(r.Skills), 30)] {
		bar := strings.Repeat("#", s.AlwaysOn*16/max(1, r.Skills[0].AlwaysOn))
		rows = append(rows, []string{s.Name, s.Scope, strconv.Itoa(s.AlwaysOn), strconv.Itoa(s.Tokens.Body), strconv.Itoa(s.Tokens.Resources), bar})
	}
	if len(rows) > 0 {
		p.table([]string{"NAME", "SCOPE", "ALWAYS ON", "BODY", "RESOURCES", ""}, rows)
	}
	if more := len(r.Skills) - len(rows); more > 0 {
		p.line("and %d more; see all with --json", more)
	}
	for _, agent := range r.Agents {
		p.line("%s lists about %d characters; its budget is %d", agent.Name, agent.Listing, agent.Budget)
		if len(agent.Dropped) > 0 {
			p.line("  It drops %s: %s", text.Count(len(agent.Dropped), "description"), text.Some(agent.Dropped, 10))
		}
		if len(agent.Shadowed) > 0 {
			p.line("  A user-level skill shadows the project's: %s", text.Some(agent.Shadowed, 10))
		}
	}
}
