package installcmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func newListCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "list",
		Short:      "List this project's skills, and which are edited",
		SuggestFor: []string{"ls", "status"},
		Example:    "  shelf list --json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.Project()
			if err != nil {
				return err
			}

			skills, err := project.List(cmd.Context())
			if err != nil {
				return err
			}

			sets, err := project.Sets()
			if err != nil {
				return err
			}

			warnLostEdits(a, project)
			if len(skills)+len(sets) == 0 && !a.JSON {
				a.Note("No skills are locked here. Add one with shelf add, or see hand-made ones with shelf index.")
				return nil
			}

			result := struct {
				Skills []resolver.Status    `json:"skills"`
				Sets   []resolver.SetStatus `json:"sets,omitempty"`
			}{skills, sets}
			return a.Print(result, func(p *app.Page) {
				printStatuses(p, skills)
				printSets(p, sets)
			})
		},
	}

	cmdutil.GlobalFlag(a, cmd)
	return cmd
}

func warnLostEdits(a *app.App, project *resolver.Project) {
	a.WarnAll(project.LostEdits())
}

func printSets(p *app.Page, sets []resolver.SetStatus) {
	if len(sets) == 0 {
		return
	}

	rows := make([][]string, len(sets))
	for i, set := range sets {
		notes := []string{text.Count(len(set.Members), "skill")}
		if len(set.Without) > 0 {
			notes = append(notes, "without "+text.Some(set.Without, 3))
		}
		if len(set.Rules) > 0 {
			notes = append(notes, "rules: "+strings.Join(set.Rules, ", "))
		}
		rows[i] = []string{set.Name, cmp.Or(set.Version, "-"), set.Source, strings.Join(notes, "; ")}
	}

	p.Line("")
	p.Table([]string{"SET", "VERSION", "SOURCE", "NOTES"}, rows)
}

func printStatuses(p *app.Page, skills []resolver.Status) {
	rows := make([][]string, len(skills))
	for i, s := range skills {
		var notes []string
		note := func(holds bool, what string) {
			if holds {
				notes = append(notes, what)
			}
		}

		note(s.Recalled, "recalled: needs shelf update")
		note(!s.Installed && !s.Recalled, "needs shelf install")
		note(s.Edited, "edited")
		note(len(s.Conflicts) > 0, "conflicts in "+text.Some(s.Conflicts, 2))
		note(s.Shelved, "shelved")
		note(s.Linked, "linked")
		note(!s.Direct && len(s.Sets) > 0, "from "+text.Some(s.Sets, 2))
		note(s.Direct && len(s.Sets) > 0, "replaces that of "+text.Some(s.Sets, 2))
		note(!s.Direct && len(s.RequiredBy) > 0, "required by "+text.Some(s.RequiredBy, 2))
		rows[i] = []string{s.Name, cmp.Or(s.Version, s.ShortID, "-"), s.Source, strings.Join(notes, "; ")}
	}

	p.Table([]string{"NAME", "VERSION", "SOURCE", "NOTES"}, rows)
}
