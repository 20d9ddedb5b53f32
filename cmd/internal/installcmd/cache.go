package installcmd

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver"
)

func newCacheCmd(a *app.App) *cobra.Command {
	view := func(use, short, example string, render func(*app.Page, *resolver.CacheReport)) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: example,
			RunE: func(*cobra.Command, []string) error {
				report, err := resolver.Cache()
				if err != nil {
					return err
				}
				return a.Print(report, func(p *app.Page) { render(p, report) })
			},
		}
	}

	cmd := view("cache", "Show or prune the cache that your projects share", "  shelf cache\n  shelf cache prune --older-than 7d", func(p *app.Page, r *resolver.CacheReport) {
		p.Line("Folder   %s\nEntries  %d\nSize     %s", r.Dir, r.Entries, fsx.Size(r.Bytes))
	})
	cmd.AddCommand(
		view("dir", "Print the cache's folder", "  shelf cache dir", func(p *app.Page, r *resolver.CacheReport) { p.Line("%s", r.Dir) }),
		view("size", "Print the cache's size", "  shelf cache size --json", func(p *app.Page, r *resolver.CacheReport) { p.Line("%s", formatCacheSize(r.CacheSize)) }),
		newCachePruneCmd(a),
	)
	return cmd
}

func newCachePruneCmd(a *app.App) *cobra.Command {
	var opts resolver.PruneOptions
	var olderThan string
	var all bool
	cmd := &cobra.Command{
		Use:        "prune",
		Short:      "Remove what has not been used for 30 days",
		SuggestFor: []string{"clean", "clear", "gc"},
		Long: "Remove cache entries that have not been used for 30 days, and abandoned temporary files.\n" +
			"Installed skills are not touched, and it is safe while other projects install.",
		Example: "  shelf cache prune --dry-run\n  shelf cache prune --all",
		RunE: func(*cobra.Command, []string) (err error) {
			if !all {
				opts.OlderThan, err = parseCacheAge(olderThan)
				if err != nil {
					return err
				}
			}

			report, err := resolver.PruneCache(opts)
			if err != nil {
				return err
			}
			return a.Print(report, func(p *app.Page) { printPruned(p, report) })
		},
	}

	cmd.Flags().StringVar(&olderThan, "older-than", "30d", "remove entries not used for `AGE`, such as 7d or 48h")
	cmd.Flags().BoolVar(&all, "all", false, "remove entries of any age")
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would be removed")
	cmd.MarkFlagsMutuallyExclusive("older-than", "all")
	return cmd
}

func parseCacheAge(typed string) (time.Duration, error) {
	const day = 24 * time.Hour

	if number, ok := strings.CutSuffix(typed, "d"); ok {
		if days, err := strconv.ParseInt(number, 10, 64); err == nil && days >= 0 {
			return min(time.Duration(days), math.MaxInt64/day) * day, nil
		}
	} else if age, err := time.ParseDuration(typed); err == nil && age >= 0 {
		return age, nil
	}
	return 0, fault.Usage("--older-than is %q, which is not an age", typed).WithHint("write it like 7d or 48h")
}

func printPruned(p *app.Page, report *resolver.PruneReport) {
	removed := "Removed"
	if report.DryRun {
		removed = "Would remove"
	}

	p.Line("%s %s, leaving %s.", removed, formatCacheSize(report.Removed), formatCacheSize(report.Kept))
	if report.Busy > 0 {
		p.Line("Of those left, %d changed in the last hour and may be in use by another shelf.", report.Busy)
	}
}

func formatCacheSize(size resolver.CacheSize) string {
	if size.Entries == 1 {
		return fsx.Size(size.Bytes) + " in 1 entry"
	}
	return fmt.Sprintf("%s in %d entries", fsx.Size(size.Bytes), size.Entries)
}
