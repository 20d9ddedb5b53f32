package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

type indexOptions struct {
	all, dryRun  bool
	format, file string
	budget       int
}

type indexReport struct {
	Skills   []index.Entry `json:"skills"`
	Tokens   int           `json:"tokens"` // of the listing in the chosen format
	Warnings []string      `json:"warnings,omitempty"`
	Block    *index.Block  `json:"block,omitempty"`
}

func newIndexCmd(a *app) *cobra.Command {
	var opts indexOptions
	cmd := &cobra.Command{
		Use:   "index",
		Short: "Print a line for each skill, as an agent sees it",
		Example: `  shelf index
  shelf index --all --format xml
  shelf index --write AGENTS.md`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("budget") && opts.budget < 1 {
				return fault.Usage("--budget must be 1 or more").WithHint("for example: shelf index --budget 2000")
			}
			return a.runIndex(opts)
		},
	}

	cmd.Flags().BoolVar(&opts.all, "all", false, "include shelved skills")
	cmd.Flags().StringVar(&opts.format, "format", string(index.Text), "write the listing as `text|xml`")
	a.completeFlag(cmd, "format", oneOf(index.Text, index.XML))
	cmd.Flags().StringVar(&opts.file, "write", "", "keep the listing in a marked block of `FILE`")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "with --write, only say whether the file would change")
	cmd.Flags().IntVar(&opts.budget, "budget", 0, "shorten the listing to at most `N` tokens")
	a.globalFlag(cmd)
	return cmd
}

func (a *app) runIndex(opts indexOptions) error {
	format := index.Format(opts.format)
	if format != index.Text && format != index.XML {
		return fault.Usage("there is no format %q", opts.format).WithHint("use --format text, --format xml or --json")
	}

	ix, err := a.index()
	if err != nil {
		return err
	}

	catalog, err := ix.Scan()
	if err != nil {
		return err
	}

	for _, warning := range catalog.Warnings {
		a.warn("%s", text.Line(warning))
	}

	a.warnUninstalled()
	report := indexReport{Skills: catalog.Offered(opts.all), Warnings: catalog.Warnings}
	shelved := len(catalog.Offered(true)) - len(report.Skills)
	listing := index.Listing(report.Skills, index.ListingOptions{Format: format, Budget: opts.budget})
	if opts.file != "" {
		report.Block, err = ix.Block(opts.file, report.Skills, index.ListingOptions{Format: format, Budget: opts.budget, Unlisted: shelved})
		if err == nil && !opts.dryRun {
			err = report.Block.Save()
		}
		if err != nil {
			return err
		}
	}

	if a.json { // loading the vocabulary takes longer than all the rest
		report.Tokens = index.Count(listing)
	} else if shelved > 0 {
		a.note("%s not shown; see them with: shelf index --all", text.Count(shelved, "shelved skill"))
	} else if len(catalog.Skills) == 0 {
		a.note("no skills here; add one with: shelf add SOURCE")
	}

	return a.print(report, func(p *page) {
		count := text.Count(len(report.Skills), "skill")
		if opts.budget > 0 { // not every skill may be named
			count = "an index of " + count + " within " + text.Count(opts.budget, "token")
		}

		switch {
		case report.Block == nil:
			p.styled(plain, listing)
		case !report.Block.Changed:
			p.line("%s is up to date (%s)", opts.file, count)
		case opts.dryRun:
			p.line("Would write %s to %s", count, opts.file)
		default:
			p.line("Wrote %s to %s", count, opts.file)
		}
	})
}
