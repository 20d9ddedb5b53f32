package contextcmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver"
)

func newShelveCmd(a *app.App) *cobra.Command {
	var unused, fit bool
	var window string
	var usage usageFlags
	shelve := func(project *resolver.Project, ctx context.Context, names []string, opts resolver.ChangeOptions) (_ *resolver.Report, err error) {
		if fit {
			return shelveToFit(ctx, a, project, auditFlags{window: window, tokenizer: "o200k", usage: usage}, opts)
		}

		if unused {
			names, err = unusedSkills(ctx, a, project, usage)
			if err != nil {
				return nil, err
			}
		}
		return project.Shelve(ctx, names, opts)
	}

	cmd := shelvingCmd(a, "shelve", "Keep skills installed, but out of agents' listings", complete.Listed, shelve)
	cmd.Example += "\n  shelf shelve --fit\n  shelf shelve --unused --since 30d --dry-run"
	byName := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		hasUsageFlags := len(usage.paths) > 0 || usage.since != ""
		switch {
		case !fit && cmd.Flags().Changed("window"):
			return fault.Usage("--window goes with --fit")
		case fit && len(args) > 0:
			return fault.Usage("give names or --fit, not both")
		case fit:
			return nil
		case !unused && hasUsageFlags:
			return fault.Usage("--transcripts and --since go with --unused or --fit")
		case !unused:
			return byName(cmd, args)
		case len(args) > 0:
			return fault.Usage("give names or --unused, not both")
		}
		return nil
	}

	cmd.Flags().BoolVar(&unused, "unused", false, "shelve the skills that no conversation used")
	cmd.Flags().BoolVar(&fit, "fit", false, "keep listed as many skills as the agent can describe, the most used first")
	cmd.Flags().StringVar(&window, "window", "200k", "with --fit, the model's context window, in `TOKENS`")
	usage.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("unused", "all", "fit")
	return cmd
}

func newUnshelveCmd(a *app.App) *cobra.Command {
	return shelvingCmd(a, "unshelve", "List shelved skills again", complete.Shelved, (*resolver.Project).Unshelve)
}

type shelving func(*resolver.Project, context.Context, []string, resolver.ChangeOptions) (*resolver.Report, error)

func shelvingCmd(a *app.App, verb, short string, movable complete.Offerer, move shelving) *cobra.Command {
	var opts resolver.ChangeOptions
	var all bool
	cmd := &cobra.Command{
		Use:     verb + " NAME...",
		Short:   short,
		Example: "  shelf " + verb + " pdf 'review-*'\n  shelf " + verb + " --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if !all {
				return cmdutil.CheckArgs(cmd, args)
			}
			if len(args) > 0 {
				return fault.Usage("give names or --all, not both")
			}
			return nil
		},
		ValidArgsFunction: complete.Many(a, movable),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all {
				args = []string{"*"}
			}
			return changes.Run(a, cmd, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				return move(project, ctx, args, opts)
			})
		},
	}

	cmd.Flags().BoolVar(&all, "all", false, verb+" every skill that shelf manages")
	changes.Flags(a, cmd, &opts)
	cmdutil.ChangesProject(cmd)

	return cmd
}
