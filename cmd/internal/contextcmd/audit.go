package contextcmd

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/audit"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/connect/hook"
	"github.com/shelf-skills/shelf/resolver"
)

func newAuditCmd(a *app.App) *cobra.Command {
	var flags auditFlags
	var check bool
	var exports auditExports
	cmd := &cobra.Command{
		Use:   "audit [DIR]",
		Short: "Show what each skill costs in context",
		Long: `Show what each skill costs in context. With DIR, show what the skills in that
folder would cost someone who installs them.`,
		Example: "  shelf audit --window 1m\n  shelf audit ./skills --base origin/main\n  shelf audit --check",
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := auditedFolder(cmd, args)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("base") {
				return compareAudit(a, cmd, folder, exports.base)
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			if !a.JSON && exports.html == "" {
				flags.shown = auditRows
			}

			if folder == "" {
				projects, err := a.WithMembers(project)
				if err != nil {
					return err
				}
				if len(projects) > 1 {
					return auditWithMembers(cmd.Context(), a, projects, flags, exports.html, check)
				}
			}

			report, err := runAudit(cmd.Context(), a, project, flags, folder)
			if err != nil {
				return err
			}

			if err := writeAuditPage(a, exports.html, report); err != nil {
				return err
			}
			if err := a.Print(report, func(p *app.Page) { printAudit(p, report) }); err != nil {
				return err
			}
			suggestAuthoredFolder(a, project, report)
			if !check {
				return nil
			}
			return checkAuditBudget(a, project, report)
		},
	}

	cmd.Flags().StringVar(&flags.window, "window", "200k", "the model's context window, in `TOKENS`")
	cmd.Flags().BoolVar(&check, "check", false, "exit 3 if the project is over its [budget]")
	cmd.Flags().StringSliceVar(&flags.agents, "agent", nil, "build the listing of `AGENT`: "+strings.Join(audit.Modelled(), ", "))
	complete.Flag(a, cmd, "agent", complete.OneOf(audit.Modelled()...))
	cmd.Flags().StringVar(&flags.tokenizer, "tokenizer", "o200k", "count with `o200k|anthropic[:MODEL]`; the latter sends the skills' text to the API")
	complete.Flag(a, cmd, "tokenizer", complete.OneOf("o200k", "anthropic"))
	flags.usage.register(cmd)
	exports.flags(cmd)
	cmd.MarkFlagsMutuallyExclusive("base", "transcripts")
	cmd.MarkFlagsMutuallyExclusive("base", "since")
	cmd.MarkFlagsMutuallyExclusive("tokenizer", "check")
	cmd.MarkFlagsMutuallyExclusive("tokenizer", "base")
	cmd.MarkFlagsMutuallyExclusive("base", "check")
	return cmd
}

// runAudit audits folder, or the project if that is "", and prints the warnings.
func runAudit(ctx context.Context, a *app.App, project *resolver.Project, flags auditFlags, folder string) (*audit.Report, error) {
	opts, err := flags.options(ctx, project, func(line string) { a.Note("%s", line) })
	if err != nil {
		return nil, err
	}

	if folder == "" {
		opts.MemoryIndex, opts.ActiveNote, err = recalledAtStart(project)
	} else {
		opts.Folder, opts.Home, opts.History = folder, "", nil
	}
	if err != nil {
		a.Warn("memories or notes were not counted: %v", err)
	}

	report, err := audit.Run(ctx, opts)
	if err != nil {
		return nil, err
	}

	for _, warning := range report.Warnings {
		a.Warn("%s", text.Line(warning))
	}
	return report, nil
}

func recalledAtStart(project *resolver.Project) (memories, note string, err error) {
	dirs, err := home.Find()
	if err != nil {
		return "", "", err
	}
	return hook.Recall(project.Root(), dirs)
}

// checkAuditBudget counts only project skills and the memories that they bring, so every machine agrees.
func checkAuditBudget(a *app.App, project *resolver.Project, report *audit.Report) error {
	budget, err := project.Budget()
	if err != nil {
		return err
	}
	if budget.Index == 0 && budget.Body == 0 {
		a.Warn("nothing was checked: %s sets no [budget]", text.Line(path.Join(app.ProjectDir(project), "shelf.toml")))
	}

	var over []string
	total, err := project.MemoryTokens()
	if err != nil {
		return err
	}

	for _, s := range report.Skills {
		if s.Scope != audit.ScopeProject && s.Scope != audit.ScopeFolder {
			continue
		}

		if budget.Body > 0 && s.Tokens.Body > budget.Body {
			over = append(over, fmt.Sprintf("the body of %s is %d tokens of %d", s.Name, s.Tokens.Body, budget.Body))
		}
	}

	total += report.ProjectTokens()
	if budget.Index > 0 && total > budget.Index {
		over = append(over, fmt.Sprintf("the index is %d tokens of %d", total, budget.Index))
	}
	if len(over) == 0 {
		return nil
	}
	return fault.Check(fault.Budget, "over budget: %s", strings.Join(over, "; ")).WithHint("shorten or shelve skills, or raise [budget] in shelf.toml")
}

type auditFlags struct {
	window, tokenizer string
	agents            []string
	usage             usageFlags
	shown             int // see [audit.Options.Shown]
}

func (f auditFlags) options(ctx context.Context, project *resolver.Project, notify func(string)) (opts audit.Options, err error) {
	dirs, err := home.Find()
	if err != nil {
		return opts, err
	}

	opts = audit.Options{Root: project.Root(), Home: dirs.User, Cache: dirs.Cache, Detect: len(f.agents) == 0, Shown: f.shown}
	opts.History, err = f.usage.history(dirs)
	if err != nil {
		return opts, err
	}

	opts.Window, err = strconv.Atoi(strings.NewReplacer("k", "000", "m", "000000", ",", "", "_", "").Replace(strings.ToLower(f.window)))
	if err != nil || opts.Window < 1 || opts.Window > 1e9 {
		return opts, fault.Usage("%q is not a window size", f.window).WithHint("for example: --window 200k or --window 1m")
	}

	for _, typed := range f.agents {
		known, _ := agent.Find(typed)
		opts.Agents = append(opts.Agents, known.ID)
		if !slices.Contains(audit.Modelled(), known.ID) {
			return opts, fault.Usage("the listing of %s is not known", typed).WithHint("name one of %s", strings.Join(audit.Modelled(), ", "))
		}
	}

	if opts.Detect {
		opts.Agents, err = project.Agents()
		if err != nil {
			return opts, err
		}
	}

	provider, model, _ := strings.Cut(f.tokenizer, ":")
	if provider == "anthropic" {
		opts.Counter, err = audit.Anthropic(ctx, model, notify)
	} else if f.tokenizer != "o200k" {
		err = fault.Usage("there is no tokenizer %q", f.tokenizer).WithHint("use o200k, anthropic or anthropic:MODEL")
	}
	return opts, err
}
