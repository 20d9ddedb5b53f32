package cli

import (
	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func newMemoryAssignCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "assign NAME...",
		Short:             "Give this project private memories that belong to none, or to another",
		Example:           "  shelf memory assign deploy-days staging",
		ValidArgsFunction: a.completeArgs(a.offerAssignable),
	}

	cmd.RunE = a.withMemories(func(store *memory.Store, names []string) error {
		root, err := a.root()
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

			a.memoryWarnings(saved.Warnings)
			result.Memories = append(result.Memories, saved.Memory)
		}

		return a.print(result, func(p *page) {
			for _, m := range result.Memories {
				p.line("Assigned %s to %s", text.Line(m.Name), root)
			}
		})
	})

	return cmd
}

func (a *app) offerAssignable([]string) (offers []offer) {
	store, err := a.memories()
	if err != nil {
		return nil
	}

	for _, m := range store.With(memory.AllProjects).Scan().Memories {
		if m.Unassigned || m.OtherProject != "" {
			offers = append(offers, offer{m.Name, m.Description})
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
func (a *app) noteWithheldMemories(store *memory.Store, othersShown bool) {
	unassigned, elsewhere := store.Withheld()
	if unassigned > 0 {
		a.note("%s", memory.UnassignedNotice(unassigned))
	}
	if elsewhere > 0 && !othersShown {
		a.note("Private memories about other projects are left out (%d); add --all-projects to include them.", elsewhere)
	}
}
