package publishcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

func newYankCmd(a *app.App) *cobra.Command {
	var reason string
	var undo, recall bool
	cmd := &cobra.Command{
		Use:        "yank NAME@VERSION",
		Short:      "Withdraw a published version; locks keep it, unless it is recalled",
		SuggestFor: []string{"unpublish"},
		Example: `  shelf yank release-notes@1.2.0 --reason "deletes the changelog"
  shelf yank release-notes@1.2.0 --recall --reason "leaks tokens"
  shelf yank ghcr.io/acme/skills/release-notes@1.2.0 --undo`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if undo && reason != "" {
				return fault.Usage("--undo takes no --reason").WithHint("give one of them")
			}
			if undo && recall {
				return fault.Usage("--undo takes no --recall").WithHint("--undo alone also lifts a recall")
			}

			project, err := a.Project()
			if err != nil {
				return err
			}

			location, version, err := project.Published(args[0])
			if err != nil {
				return err
			}

			repository, err := a.Client().Repository(location)
			if err != nil {
				return err
			}

			var yank *registry.Yank
			switch {
			case undo:
				yank, err = repository.Unyank(cmd.Context(), version)
			case recall:
				yank, err = repository.Recall(cmd.Context(), version, reason)
			default:
				yank, err = repository.Yank(cmd.Context(), version, reason)
			}

			if err != nil {
				return err
			}
			return printYank(a, yank)
		},
	}

	cmd.Flags().StringVar(&reason, "reason", "", "tell those who use the version why, in `TEXT`")
	cmd.Flags().BoolVar(&recall, "recall", false, "the version does harm: stop the projects that have locked it, too")
	cmd.Flags().BoolVar(&undo, "undo", false, "bring the version back")
	cmdutil.RegistryFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func printYank(a *app.App, yank *registry.Yank) error {
	a.WarnAll(yank.Warnings)
	return a.Print(yank, func(p *app.Page) {
		switch {
		case !yank.Changed && yank.Recalled:
			p.Styled(app.Dim, "already recalled")
		case yank.Recalled:
			p.Styled(app.Yellow, "recalled")
		case !yank.Changed && yank.Yanked:
			p.Styled(app.Dim, "already yanked")
		case !yank.Changed:
			p.Styled(app.Dim, "not yanked")
		case yank.Yanked:
			p.Styled(app.Yellow, "yanked")
		default:
			p.Styled(app.Green, "restored")
		}
		p.Line(" %s@%s", text.Line(yank.Repository), yank.Version)
	})
}
