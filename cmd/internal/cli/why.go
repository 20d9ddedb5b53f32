package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newWhyCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "why NAME",
		Short:             "Show what requires a skill",
		Example:           "  shelf why house-style",
		ValidArgsFunction: a.completeArgs(a.offerSkills),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.project()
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

			return a.print(result, func(p *page) {
				if len(chains) == 0 {
					p.line("shelf.toml and shelf.lock disagree about %s; run: %s", args[0], a.scoped("shelf install"))
				}
				for _, chain := range chains {
					printChain(p, chain)
				}
			})
		},
	}

	a.globalFlag(cmd)
	return cmd
}

func printChain(p *page, chain []resolver.Link) {
	asker := "shelf.toml"
	for depth, link := range chain {
		asked := link.Requirement
		if depth == 0 {
			asked = strings.TrimSuffix(link.Name+"@"+asked, "@")
		}

		p.styled(plain, strings.Repeat("  ", depth)+text.Line(asker+" requires "+asked))
		asker = link.Name + " " + link.Version
		if depth == len(chain)-1 && link.Version != "" {
			p.styled(dim, " (locked at "+text.Line(link.Version)+")")
		}

		p.line("")
	}
}
