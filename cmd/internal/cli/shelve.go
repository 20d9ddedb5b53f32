package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver"
)

func newShelveCmd(a *app) *cobra.Command {
	var unused bool
	var usage usageFlags
	shelve := func(project *resolver.Project, ctx context.Context, names []string, opts resolver.ChangeOptions) (_ *resolver.Report, err error) {
		if unused {
			if names, err = a.unusedSkills(ctx, project, usage); err != nil {
				return nil, err
			}
		}
		return project.Shelve(ctx, names, opts)
	}

	cmd := a.shelvingCmd("shelve", "Keep skills installed, but out of agents' listings", a.offerListed, shelve)
	cmd.Example += "\n  shelf shelve --unused --since 30d --dry-run"
	byName := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch {
		case !unused && (len(usage.paths) > 0 || usage.since != ""):
			return fault.Usage("--transcripts and --since go with --unused")
		case !unused:
			return byName(cmd, args)
		case len(args) > 0:
			return fault.Usage("give names or --unused, not both")
		}
		return nil
	}

	cmd.Flags().BoolVar(&unused, "unused", false, "shelve the skills that no conversation used")
	usage.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("unused", "all")
	return cmd
}

func newUnshelveCmd(a *app) *cobra.Command {
	return a.shelvingCmd("unshelve", "List shelved skills again", a.offerShelved, (*resolver.Project).Unshelve)
}

type shelving func(*resolver.Project, context.Context, []string, resolver.ChangeOptions) (*resolver.Report, error)

func (a *app) shelvingCmd(verb, short string, movable offerer, move shelving) *cobra.Command {
	var opts resolver.ChangeOptions
	var all bool
	cmd := &cobra.Command{
		Use:     verb + " NAME...",
		Short:   short,
		Example: "  shelf " + verb + " pdf 'review-*'\n  shelf " + verb + " --all",
		Args: func(cmd *cobra.Command, args []string) error {
			if !all {
				return checkArgs(cmd, args)
			} else if len(args) > 0 {
				return fault.Usage("give names or --all, not both")
			}
			return nil
		},
		ValidArgsFunction: a.completeMany(movable),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all {
				args = []string{"*"}
			}
			return a.change(cmd, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				return move(project, ctx, args, opts)
			})
		},
	}

	cmd.Flags().BoolVar(&all, "all", false, verb+" every skill that shelf manages")
	a.changeFlags(cmd, &opts)
	return cmd
}
