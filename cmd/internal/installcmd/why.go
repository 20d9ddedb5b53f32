package installcmd

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newWhyCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "why NAME",
		Short:             "Show what requires a skill",
		Example:           "  shelf why house-style",
		ValidArgsFunction: complete.Args(a, complete.Skills),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			chains, err := project.Why(cmd.Context(), args[0])
			if err != nil {
				return err
			}

			result := struct {
				Name   string            `json:"name"`
				Chains [][]resolver.Link `json:"chains"`
			}{args[0], chains}

			return a.Print(result, func(p *app.Page) {
				if len(chains) == 0 {
					p.Line("shelf.toml and shelf.lock disagree about %s; run: %s", args[0], a.Scoped("shelf install"))
				}
				for _, chain := range chains {
					printChain(p, chain)
				}
			})
		},
	}

	cmdutil.GlobalFlag(a, cmd)
	return cmd
}

func printChain(p *app.Page, chain []resolver.Link) {
	asker := "shelf.toml"
	for depth, link := range chain {
		asked := link.Requirement
		if depth == 0 {
			asked = strings.TrimSuffix(link.Name+"@"+asked, "@")
		}

		if link.Set {
			asked = "the set " + asked
		}

		p.Styled(app.Plain, strings.Repeat("  ", depth)+text.Line(asker+" requires "+asked))
		asker = link.Name + " " + link.Version
		if depth == len(chain)-1 && link.Version != "" {
			p.Styled(app.Dim, " (locked at "+text.Line(link.Version)+")")
		}

		if link.Exception != "" {
			p.Styled(app.Yellow, "; "+link.Exception+" in shelf.toml")
		}

		p.Line("")
	}
}
