package installcmd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/changes"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newOutdatedCmd(a *app.App) *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "outdated [DIR...]",
		Short: "List skills that have newer versions, changing nothing",
		Long: `List skills that have newer versions, changing nothing. With DIR, or in a project
with members, print one table of which projects are behind, yanked or recalled.`,
		Example: "  shelf outdated\n  shelf outdated ~/src/* --check",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()
			projects, err := projectsToSurvey(a, args)
			if err != nil {
				return err
			}

			if len(args) > 0 || len(projects) > 1 {
				return outdatedAcross(ctx, a, projects, check)
			}

			upstream, err := projects[0].project.Upstream(ctx)
			if err != nil {
				return err
			}

			err = printOutdated(a, upstream)
			if check {
				return cmp.Or(refuseYanked(upstream.Skills), err)
			}
			return err
		},
	}

	cmd.Flags().BoolVar(&check, "check", false, "exit 3 if a locked version is yanked or recalled")
	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

// printOutdatedNotes says what a table has no room for.
func printOutdatedNotes(a *app.App, p *app.Page, skills []resolver.Outdated) {
	if slices.ContainsFunc(skills, func(s resolver.Outdated) bool { return s.Error == "" && s.Latest != s.Wanted }) {
		p.Line("%s", a.Scoped("shelf update stays in range. To leave it, change shelf.toml or run: shelf add NAME@latest"))
	}

	for _, s := range skills {
		if s.Yanked != "" {
			p.Line("%s %s was %s: %s", text.Line(s.Name), s.Current, yankWord(s), text.Line(s.Yanked))
		}
		printPublisherNews(p, s)
		if s.MovedTo != "" {
			p.Line("%s moved to %s, where an update follows it", text.Line(s.Name), text.Line(s.MovedTo))
		}
		if s.Gone != "" {
			p.Line("%s: %s", text.Line(s.Name), text.Line(a.Scoped(strings.ReplaceAll(s.Gone, "\n", "; "))))
		}
	}
}

func printOutdated(a *app.App, upstream *resolver.Upstream) error {
	skills := upstream.Skills
	lagging := slices.DeleteFunc(slices.Clone(upstream.Tags), func(tag resolver.Tag) bool { return !changes.Lags(tag) })

	var rows [][]string
	unchecked := map[string][]string{}
	for _, s := range skills {
		if s.Error != "" {
			unchecked[s.Error] = append(unchecked[s.Error], s.Name)
		} else if s.Yanked != "" {
			rows = append(rows, []string{s.Name, s.Current + " (" + yankWord(s) + ")", cmp.Or(s.Wanted, "none"), cmp.Or(s.Latest, "none"), s.Source})
		} else if s.Gone != "" {
			rows = append(rows, []string{s.Name, s.Current + " (gone)", "none", "none", s.Source})
		} else if s.Deprecation.Deprecated {
			rows = append(rows, []string{s.Name, s.Current + " (deprecated)", s.Wanted, s.Latest, s.Source})
		} else {
			rows = append(rows, []string{s.Name, s.Current, s.Wanted, s.Latest, s.Source})
		}
	}

	err := a.Print(upstream, func(p *app.Page) {
		if len(rows) > 0 {
			p.Table([]string{"NAME", "CURRENT", "IN RANGE", "LATEST", "SOURCE"}, rows)
		} else if len(unchecked) == 0 && len(lagging) == 0 {
			p.Line("Every skill is up to date")
		}

		printOutdatedNotes(a, p, skills)
		for _, tag := range lagging {
			changes.PrintTag(a, p, tag)
		}
	})

	if err != nil || len(unchecked) == 0 {
		return err
	}

	for _, why := range slices.Sorted(maps.Keys(unchecked)) {
		a.Note("Could not check %s: %s", text.Some(unchecked[why], 10), why)
	}
	return fault.New(fault.Unchecked, "could not check %s", text.Count(len(skills)-len(rows), "skill"))
}
