package installcmd

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newOutdatedCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "outdated",
		Short:   "List skills that have newer versions, changing nothing",
		Example: "  shelf outdated",
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()
			project, err := a.Project()
			if err != nil {
				return err
			}

			skills, err := project.Outdated(ctx)
			if err != nil {
				return err
			}
			return printOutdated(a, skills)
		},
	}

	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func printOutdated(a *app.App, skills []resolver.Outdated) error {
	var rows [][]string
	unchecked := map[string][]string{}
	for _, s := range skills {
		if s.Error != "" {
			unchecked[s.Error] = append(unchecked[s.Error], s.Name)
		} else if s.Yanked != "" {
			rows = append(rows, []string{s.Name, s.Current + " (yanked)", cmp.Or(s.Wanted, "none"), cmp.Or(s.Latest, "none"), s.Source})
		} else {
			rows = append(rows, []string{s.Name, s.Current, s.Wanted, s.Latest, s.Source})
		}
	}

	result := struct {
		Skills []resolver.Outdated `json:"skills"`
	}{skills}
	err := a.Print(result, func(p *app.Page) {
		if len(rows) > 0 {
			p.Table([]string{"NAME", "CURRENT", "IN RANGE", "LATEST", "SOURCE"}, rows)
		} else if len(unchecked) == 0 {
			p.Line("Every skill is up to date")
		}

		if slices.ContainsFunc(skills, func(s resolver.Outdated) bool { return s.Error == "" && s.Latest != s.Wanted }) {
			p.Line("%s", a.Scoped("shelf update stays in range. To leave it, change shelf.toml or run: shelf add NAME@latest"))
		}

		for _, s := range skills {
			if s.Yanked != "" {
				p.Line("%s %s was yanked: %s", text.Line(s.Name), s.Current, text.Line(s.Yanked))
			}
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
