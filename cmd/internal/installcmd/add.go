package installcmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/app/picker"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newAddCmd(a *app.App) *cobra.Command {
	var opts resolver.AddOptions
	var yes bool
	cmd := &cobra.Command{
		Use:        "add SOURCE...",
		Short:      "Add skills to this project, and install them",
		SuggestFor: []string{"get", "pull"},
		Long: `Add skills to shelf.toml, lock them, and install them with what they require.

A source is told by its spelling:
  name, name@^1.2                  a skill in the project's registry
  ./dir, ./file.zip                a skill, a tree of skills or an archive on disk
  host/team/name[@RANGE|:TAG]      an OCI repository; with --all, a namespace
  owner/repo, URL.git[#REF]        a git repository, or a tree URL on GitHub or GitLab
  https://...                      an archive, or a site's .well-known skills index`,
		Example: `  shelf add release-notes@^1.2
  shelf add ../team-skills --skill 'review-*'
  shelf add registry.example.com/acme --all --shelved`,
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Listed = cmdutil.TurnedOff(cmd, "shelved")
			opts.NoMemory = cmdutil.TurnedOff(cmd, "memory")
			chosen := opts.All || len(opts.Skills) > 0
			if a.Interactive() && !chosen {
				opts.Pick = func(source string, choices []resolver.Choice) ([]int, error) {
					return a.Pick("Skills in "+source, pickerItems(choices), true)
				}
			}

			if a.Interactive() && !opts.DryRun && !yes {
				opts.Offer = func(name string, siblings []string) bool {
					wanted, _ := a.Confirm(text.Line("Also add " + strings.Join(siblings, ", ") + ", which " + name + " refers to?"))
					return wanted
				}
			}

			opts.Approver = changes.Approver(a, yes)
			return changes.Run(a, cmd, func(ctx context.Context, project *resolver.Project) (*resolver.Report, error) {
				report, err := project.Add(ctx, args, opts)
				changes.OmitAccepted(opts.Approver, report)
				return report, err
			})
		},
	}

	cmd.Flags().BoolVar(&opts.All, "all", false, "add every skill of the source")
	cmd.Flags().StringArrayVar(&opts.Skills, "skill", nil, "add the skills whose name or folder matches `GLOB`")
	cmd.Flags().StringVar(&opts.As, "as", "", "install the skill as `NAME`")
	cmd.Flags().BoolVar(&opts.Shelved, "shelved", false, "keep them out of agents' listings, to be found by search")
	cmd.Flags().BoolVar(&opts.Memory, "memory", false, "take their memory/ folders as read-only memories")
	cmd.Flags().BoolVar(&opts.Merge, "merge", false, "write conflict markers where your edits conflict with a new version")
	cmdutil.RegistryFlag(a, cmd)
	cmd.MarkFlagsMutuallyExclusive("all", "skill")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, changes.YesUsage)
	changes.Flags(a, cmd, &opts.ChangeOptions)
	cmd.MarkFlagsMutuallyExclusive("merge", "force")
	cmdutil.ChangesProject(cmd)

	return cmd
}

func pickerItems(choices []resolver.Choice) []picker.Item {
	items := make([]picker.Item, len(choices))
	for i, choice := range choices {
		items[i] = picker.Item{Name: choice.Name, About: choice.Description, Detail: func() string { return describeCost(choice) }}
	}
	return items
}

func describeCost(choice resolver.Choice) string {
	tokens, known := choice.Tokens()
	if !known {
		return "Tokens: not known until it is added"
	}
	return fmt.Sprintf("Tokens: %d always, %d on use, %d in other files", tokens.Index, tokens.Body, tokens.Resources)
}
