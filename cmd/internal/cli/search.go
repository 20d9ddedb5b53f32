package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/text"
)

// Agents read the results, so each character costs context.
const maxHitDescription = 240

type searchReport struct {
	Results []index.Hit `json:"results"`
}

func newSearchCmd(a *app) *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "search QUERY...",
		Short: "Find listed and shelved skills by keywords or a whole task",
		Example: `  shelf search pdf forms
  shelf search "why is this Postgres query slow?" --limit 3`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if limit < 1 {
				return fault.Usage("--limit must be at least 1, not %d", limit)
			}
			ix, err := a.index()
			if err != nil {
				return err
			}
			a.warnUninstalled()
			hits, err := ix.Search(strings.Join(args, " "), limit)
			if err != nil {
				return err
			}
			return a.printHits(hits)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 5, "show at most this many skills")
	a.globalFlag(cmd)
	return cmd
}

func (a *app) printHits(hits []index.Hit) error {
	scope := ""
	if a.global {
		scope = " --global"
	}
	return a.print(searchReport{hits}, func(p *page) {
		if len(hits) == 0 {
			p.line("No skill matches. Try other words, or see them all with: shelf index --all%s", scope)
			return
		}
		for _, hit := range hits {
			description := []rune(text.Line(hit.Description))
			if len(description) > maxHitDescription {
				description = append(description[:maxHitDescription], '…')
			}
			p.line("- %s: %s", text.Line(hit.Name), string(description))
		}
		p.line("Read one with: shelf load%s NAME", scope)
	})
}
