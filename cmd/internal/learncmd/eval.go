package learncmd

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/eval"
	"github.com/shelf-skills/shelf/internal/eval/drive"
	"github.com/shelf-skills/shelf/skill"
)

const maxEvalRuns = 100

type evalOptions struct {
	eval.Options

	writer             writerFlags
	against, html      string
	triggers           bool
	dryRun, yes, check bool
}

// An evalSubject is the skill that the command line names.
type evalSubject struct {
	dir       string
	installed bool // in this project
	bundle    *skill.Bundle
}

func newEvalCmd(a *app.App) *cobra.Command {
	var opts evalOptions
	cmd := &cobra.Command{
		Use:   "eval SKILL",
		Short: "Show whether a skill helps, by running your agent",
		Long: `Run the cases in a skill's evals/evals.json with the skill and without it.
An edited skill is run against its locked version. SKILL is a name or a folder.

This starts your own agent, which costs tokens. Only in an eval does shelf run
anything from a skill. A second call goes on from the runs that finished.`,
		Example: `  shelf eval release-notes --dry-run
  shelf eval ./skills/release-notes --agent codex --html report.html
  shelf eval release-notes --against 1.2.0 --check
  shelf eval release-notes --triggers
  shelf eval release-notes --model claude     # draft cases`,
		ValidArgsFunction: complete.Many(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := opts.validate(); err != nil {
				return err
			}
			return runEval(a, cmd, cmp.Or(args...), opts)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&opts.Agent, "agent", "", "run `AGENT`: "+strings.Join(drive.IDs(), ", ")+" (default: one that is installed)")
	flags.StringVar(&opts.Model, "agent-model", "", "have the agent use the model `NAME`")
	flags.StringVar(&opts.against, "against", "", "compare with `VERSION`, a ./folder, or none for no skill")
	flags.BoolVar(&opts.triggers, "triggers", false, "run the trigger queries, and show which skill takes each")
	flags.IntVar(&opts.Runs, "runs", eval.DefaultRuns, "run each case `N` times on each side")
	flags.IntVar(&opts.Jobs, "jobs", eval.DefaultJobs, "do `N` runs at once")
	flags.DurationVar(&opts.Timeout, "timeout", drive.DefaultTimeout, "end a run after `TIME`")
	flags.Float64Var(&opts.MaxCost, "max-cost", 0, "do one run at a time, and stop at `DOLLARS`")
	flags.BoolVar(&opts.Fresh, "fresh", false, "do the finished runs again")
	flags.StringVar(&opts.html, "html", "", "write a page with the outputs side by side to `FILE`")
	flags.BoolVar(&opts.check, "check", false, "exit 3 if the skill hurts, or a trigger query goes wrong")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "print the plan, and start nothing")
	flags.BoolVarP(&opts.yes, "yes", "y", false, "start without asking")
	addWriterFlags(a, cmd, &opts.writer, "cases")
	complete.Flag(a, cmd, "agent", complete.OneOf(drive.IDs()...))
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func (opts evalOptions) validate() error {
	switch {
	case opts.Agent != "" && !slices.Contains(drive.IDs(), opts.Agent):
		return fault.Usage("shelf cannot run the agent %q", opts.Agent).WithHint("--agent takes %s", strings.Join(drive.IDs(), ", "))
	case opts.Runs < 1 || opts.Runs > maxEvalRuns:
		return fault.Usage("--runs takes a number from 1 to %d", maxEvalRuns)
	case opts.Jobs < 1:
		return fault.Usage("--jobs must be at least 1")
	case opts.Timeout <= 0:
		return fault.Usage("--timeout must be a time above zero, such as 90s")
	case opts.MaxCost < 0 || math.IsNaN(opts.MaxCost) || math.IsInf(opts.MaxCost, 0):
		return fault.Usage("--max-cost must be an amount in dollars, such as 2.50")
	case opts.triggers && (opts.html != "" || opts.against != ""):
		return fault.Usage("--html and --against are for cases, and do not go with --triggers")
	case opts.writer.used() && (opts.triggers || opts.check || opts.html != "" || opts.against != ""):
		return fault.Usage("--request, --answer and --model draft cases, and run none").
			WithHint("choose the model of a run with --agent-model")
	}
	return nil
}

func runEval(a *app.App, cmd *cobra.Command, spelled string, opts evalOptions) error {
	subject, err := findSubject(a, spelled)
	if err != nil {
		return err
	}
	if opts.writer.used() {
		return draftCases(a, cmd, subject, opts.writer, opts.dryRun)
	}

	project, err := a.Project()
	if err != nil {
		return err
	}

	if opts.Agent == "" {
		agents, err := project.Agents()
		if err != nil {
			return err
		}
		opts.Agent = eval.DefaultAgent(agents)
	}

	if opts.triggers {
		return measureTriggers(a, cmd, subject.bundle, opts)
	}

	present, label, err := eval.Baseline(cmd.Context(), project, subject.bundle, subject.installed, opts.against)
	if err != nil {
		return err
	}

	opts.Against = label
	return compareSkill(a, cmd, subject.bundle, present, opts)
}

// findSubject takes a bare word for an installed skill first, and else for a folder.
func findSubject(a *app.App, spelled string) (evalSubject, error) {
	ix, err := a.Index()
	if err != nil {
		return evalSubject{}, err
	}

	dir := spelled
	if strings.EqualFold(filepath.Base(dir), "SKILL.md") {
		dir = filepath.Dir(dir)
	}

	if skill.SafeName(dir) {
		entry, notFound := a.FindSkill(ix, dir)
		if notFound == nil {
			dir = entry.Dir
		} else if _, err := os.Stat(dir); err != nil {
			return evalSubject{}, notFound
		}
	}

	if dir, err = filepath.Abs(dir); err != nil {
		return evalSubject{}, err
	}

	// Git ignores installed skills, so its rules must not leave their files out.
	load := skill.Load
	entry, err := ix.Find(filepath.Base(dir))
	installed := err == nil && fsx.RealPath(entry.Dir) == fsx.RealPath(dir)
	if installed {
		load = skill.LoadAsIs
	}

	bundle, err := load(dir)
	return evalSubject{dir: dir, installed: installed, bundle: bundle}, err
}
