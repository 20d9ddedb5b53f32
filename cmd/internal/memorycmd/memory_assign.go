package memorycmd

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func newMemoryAssignCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "assign NAME...",
		Short:             "Give this project private memories that belong to none, or to another",
		Example:           "  shelf memory assign deploy-days staging",
		ValidArgsFunction: complete.Args(a, offerAssignable),
	}

	cmd.RunE = withMemories(a, func(store *memory.Store, names []string) error {
		root, err := a.Root()
		if err != nil {
			return err
		}

		for _, name := range names { // a mistyped name changes nothing
			if _, err := store.Get(name); err != nil {
				return err
			}
		}

		var result struct {
			Memories []memory.Memory `json:"memories"`
		}
		for _, name := range names {
			saved, err := store.Assign(cmd.Context(), name)
			if err != nil {
				return err
			}

			a.WarnAll(saved.Warnings)
			result.Memories = append(result.Memories, saved.Memory)
		}

		return a.Print(result, func(p *app.Page) {
			for _, m := range result.Memories {
				p.Line("Assigned %s to %s", text.Line(m.Name), root)
			}
		})
	})

	return cmd
}

func offerAssignable(a *app.App, _ []string) (offers []complete.Offer) {
	store, err := a.Memories()
	if err != nil {
		return nil
	}

	for _, m := range store.With(memory.AllProjects).Scan().Memories {
		if m.Unassigned || m.OtherProject != "" {
			offers = append(offers, complete.Offer{Word: m.Name, About: m.Description})
		}
	}
	return offers
}

func scopeLabel(m memory.Memory) string {
	switch {
	case m.Unassigned:
		return "private (unassigned)"
	case m.OtherProject != "":
		return "private (other project)"
	}
	return string(m.Scope)
}

// noteWithheldMemories says what this project's agents are not given, and how to change that.
func noteWithheldMemories(a *app.App, store *memory.Store, othersShown bool) {
	unassigned, elsewhere := store.Withheld()
	if unassigned > 0 {
		a.Note("%s", memory.UnassignedNotice(unassigned))
	}
	if elsewhere > 0 && !othersShown {
		a.Note("Private memories about other projects are left out (%d); add --all-projects to include them.", elsewhere)
	}
}
