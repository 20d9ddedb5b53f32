package contextcmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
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

func newIndexCmd(a *app.App) *cobra.Command {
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
			return runIndex(a, opts)
		},
	}

	cmd.Flags().BoolVar(&opts.all, "all", false, "include shelved skills")
	cmd.Flags().StringVar(&opts.format, "format", string(index.Text), "write the listing as `text|xml`")
	complete.Flag(a, cmd, "format", complete.OneOf(index.Text, index.XML))
	cmd.Flags().StringVar(&opts.file, "write", "", "keep the listing in a marked block of `FILE`")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "with --write, only say whether the file would change")
	cmd.Flags().IntVar(&opts.budget, "budget", 0, "shorten the listing to at most `N` tokens")
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.ChangesProjectWith(cmd, "write")

	return cmd
}

func runIndex(a *app.App, opts indexOptions) error {
	format := index.Format(opts.format)
	if format != index.Text && format != index.XML {
		return fault.Usage("there is no format %q", opts.format).WithHint("use --format text, --format xml or --json")
	}

	ix, err := a.Index()
	if err != nil {
		return err
	}

	catalog, err := ix.Scan()
	if err != nil {
		return err
	}

	for _, warning := range catalog.Warnings {
		a.Warn("%s", text.Line(warning))
	}

	warnUninstalled(a)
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

	if a.JSON { // loading the vocabulary takes longer than all the rest
		report.Tokens = index.Count(listing)
	} else if shelved > 0 {
		a.Note("%s not shown; see them with: shelf index --all", text.Count(shelved, "shelved skill"))
	} else if len(catalog.Skills) == 0 {
		a.Note("no skills here; add one with: shelf add SOURCE")
	}

	return a.Print(report, func(p *app.Page) {
		count := text.Count(len(report.Skills), "skill")
		if opts.budget > 0 { // not every skill may be named
			count = "an index of " + count + " within " + text.Count(opts.budget, "token")
		}

		switch {
		case report.Block == nil:
			p.Styled(app.Plain, listing)
		case !report.Block.Changed:
			p.Line("%s is up to date (%s)", opts.file, count)
		case opts.dryRun:
			p.Line("Would write %s to %s", count, opts.file)
		default:
			p.Line("Wrote %s to %s", count, opts.file)
		}
	})
}

// warnUninstalled says when the lock holds skills that are not on disk.
func warnUninstalled(a *app.App) {
	project, err := a.Project()
	if err != nil {
		return
	}

	if missing, err := project.Missing(); err != nil {
		a.Warn("%v", err)
	} else if len(missing) > 0 {
		a.Warn("locked but not installed yet: %s; run: shelf install", text.Some(missing, 5))
	}
}
