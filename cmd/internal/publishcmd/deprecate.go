package publishcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

func newDeprecateCmd(a *app.App) *cobra.Command {
	var deprecation registry.Deprecation
	var undo bool
	cmd := &cobra.Command{
		Use:   "deprecate NAME",
		Short: "Point a skill's users to its successor, withdrawing nothing",
		Example: `  shelf deprecate changelog --use release-notes
  shelf deprecate ghcr.io/acme/skills/changelog --undo`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if undo && deprecation != (registry.Deprecation{}) {
				return fault.Usage("--undo takes no --use or --reason").WithHint("give one of them")
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			location, err := project.Repository(args[0])
			if err != nil {
				return err
			}

			deprecation.Deprecated = !undo
			change, err := a.Client().Deprecate(cmd.Context(), location, deprecation)
			if err != nil {
				return err
			}

			a.WarnAll(change.Warnings)
			return a.Print(change, func(p *app.Page) { printDeprecation(p, change) })
		},
	}

	cmd.Flags().StringVar(&deprecation.Use, "use", "", "name the successor: `NEW` in the same registry, or HOST/NAMESPACE/NEW")
	cmd.Flags().StringVar(&deprecation.Reason, "reason", "", "tell those who use the skill why, in `TEXT`")
	cmd.Flags().BoolVar(&undo, "undo", false, "take the deprecation back")
	cmdutil.RegistryFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func printDeprecation(p *app.Page, change *registry.DeprecationChange) {
	state := change.Deprecation.String()
	switch {
	case change.Deprecated && !change.Changed:
		state = "already " + state
	case !change.Deprecated && change.Changed:
		state = "no longer deprecated"
	case !change.Deprecated:
		state = "not deprecated"
	}
	p.Line("%s is %s", text.Line(change.Repository), state)
}
