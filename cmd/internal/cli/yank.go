package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

func newYankCmd(a *app) *cobra.Command {
	var reason string
	var undo bool
	cmd := &cobra.Command{
		Use:        "yank NAME@VERSION",
		Short:      "Withdraw a published version, without breaking locks that hold it",
		SuggestFor: []string{"unpublish", "deprecate"},
		Example: `  shelf yank release-notes@1.2.0 --reason "deletes the changelog"
  shelf yank ghcr.io/acme/skills/release-notes@1.2.0 --undo`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if undo && reason != "" {
				return fault.Usage("--undo takes no --reason").WithHint("give one of them")
			}

			project, err := a.project()
			if err != nil {
				return err
			}

			location, version, err := project.Published(args[0])
			if err != nil {
				return err
			}

			repository, err := a.client().Repository(location)
			if err != nil {
				return err
			}

			var yank *registry.Yank
			if undo {
				yank, err = repository.Unyank(cmd.Context(), version)
			} else {
				yank, err = repository.Yank(cmd.Context(), version, reason)
			}

			if err != nil {
				return err
			}
			return a.printYank(yank)
		},
	}

	cmd.Flags().StringVar(&reason, "reason", "", "tell those who use the version why, in `TEXT`")
	cmd.Flags().BoolVar(&undo, "undo", false, "bring the version back")
	cmd.Flags().StringVar(&a.registry, "registry", "", "where bare names live: `HOST/NAMESPACE` or a folder")
	a.networkFlags(cmd)
	return cmd
}

func (a *app) printYank(yank *registry.Yank) error {
	for _, warning := range yank.Warnings {
		a.warn("%s", warning)
	}
	return a.print(yank, func(p *page) {
		switch {
		case !yank.Changed && yank.Yanked:
			p.styled(dim, "already yanked")
		case !yank.Changed:
			p.styled(dim, "not yanked")
		case yank.Yanked:
			p.styled(yellow, "yanked")
		default:
			p.styled(green, "restored")
		}
		p.line(" %s@%s", text.Line(yank.Repository), yank.Version)
	})
}
