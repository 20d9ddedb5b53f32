package memorycmd

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func newMemoryCmd(a *app.App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "memory",
		Short:   "Keep facts that outlast a conversation",
		Example: "  shelf memory add \"Deploys freeze on Fridays\"\n  shelf memory list",
		RunE:    cmdutil.NeedSubcommand,
	}

	cmd.AddCommand(newMemoryAddCmd(a), newMemoryListCmd(a), newMemoryShowCmd(a), newMemoryEditCmd(a),
		newMemoryRemoveCmd(a), newMemoryAssignCmd(a), newMemoryCheckCmd(a), newMemoryImportCmd(a), newMemoryExportCmd(a))
	return cmd
}

// withMemories returns a RunE that opens the memories and passes them to run.
func withMemories(a *app.App, run func(*memory.Store, []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		store, err := a.Memories()
		if err != nil {
			return err
		}
		return run(store.With(memory.ForPerson), args)
	}
}

func memoryTypes() complete.Offerer {
	return complete.OneOf(memory.User, memory.Feedback, memory.Project, memory.Reference)
}

type memoryFilter struct {
	scope, kind string
	allProjects bool
}

func memoryFilterFlags(a *app.App, cmd *cobra.Command, f *memoryFilter) {
	cmd.Flags().StringVar(&f.scope, "scope", "", "only this `SCOPE`: private, team or organisation")
	complete.Flag(a, cmd, "scope", complete.OneOf(memory.Private, memory.Team, memory.Organisation))
	cmd.Flags().StringVar(&f.kind, "type", "", "only this `TYPE`: user, feedback, project or reference")
	complete.Flag(a, cmd, "type", memoryTypes())
	cmd.Flags().BoolVar(&f.allProjects, "all-projects", false, "also your private memories about other projects")
}

func chosenMemories(a *app.App, store *memory.Store, f memoryFilter) ([]memory.Memory, error) {
	scope, kind := memory.Scope(f.scope), memory.Type(f.kind)
	if !slices.Contains([]memory.Scope{"", memory.Private, memory.Team, memory.Organisation}, scope) {
		return nil, fault.Usage("%q is not a scope", scope).WithHint("use private, team or organisation")
	}
	if f.allProjects {
		store = store.With(memory.AllProjects)
	}
	includesPrivate := scope == "" || scope == memory.Private
	if includesPrivate && kind != memory.User {
		noteWithheldMemories(a, store, f.allProjects)
	}

	catalog := store.Scan()
	a.WarnAll(catalog.Warnings)
	return slices.DeleteFunc(catalog.Memories, func(m memory.Memory) bool {
		otherScope := scope != "" && m.Scope != scope
		otherType := kind != "" && m.Type != kind
		return otherScope || otherType
	}), nil
}

func newMemoryListCmd(a *app.App) *cobra.Command {
	var filter memoryFilter
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the memories", Example: "  shelf memory list --scope team"}
	memoryFilterFlags(a, cmd, &filter)
	cmd.RunE = withMemories(a, func(store *memory.Store, _ []string) error {
		memories, err := chosenMemories(a, store, filter)
		if err != nil {
			return err
		}

		a.WarnAll(store.Refresh())
		result := struct {
			Memories []memory.Memory `json:"memories"`
		}{memories}
		return a.Print(result, func(p *app.Page) {
			if len(memories) == 0 {
				a.Note(`No memories. Save one with: shelf memory add "A FACT"`)
				return
			}

			rows := make([][]string, len(memories))
			for i, m := range memories {
				rows[i] = []string{m.Name, scopeLabel(m), string(m.Type), m.Description}
			}

			p.Table([]string{"NAME", "SCOPE", "TYPE", "DESCRIPTION"}, rows)
		})
	})

	return cmd
}

type memoryWithText struct {
	memory.Memory
	Body string `json:"body"`
	Text string `json:"text"`
}

func withText(m memory.Memory) memoryWithText {
	return memoryWithText{m, m.Body, text.Decode(m.Data)}
}

func newMemoryShowCmd(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use: "show NAME", Short: "Print a memory; --json adds the hash that --if-hash takes", Example: "  shelf memory show deploy-days",
		ValidArgsFunction: complete.Args(a, complete.Memories),
		RunE: withMemories(a, func(store *memory.Store, args []string) error {
			m, err := store.Get(args[0])
			if err != nil {
				return err
			}
			return a.Print(withText(m), func(p *app.Page) { p.Content(m.Data) })
		}),
	}
}

func newMemoryCheckCmd(a *app.App) *cobra.Command {
	const day = 24 * time.Hour

	cmd := &cobra.Command{Use: "check", Short: "Find memories that name missing files, repeat others or are old", Example: "  shelf memory check --days 90"}
	days := cmd.Flags().Uint16("days", uint16(memory.DefaultMaxAge/day), "a memory is old after `N` days without a change")
	cmd.RunE = withMemories(a, func(store *memory.Store, _ []string) error {
		if *days == 0 {
			return fault.Usage("--days must be at least 1")
		}

		findings, err := store.Check(cmd.Context(), time.Duration(*days)*day)
		if err != nil {
			return err
		}

		result := struct {
			Findings []memory.Finding `json:"findings"`
		}{findings}
		err = a.Print(result, func(p *app.Page) {
			for _, finding := range findings {
				p.Line("%s: %s", text.Line(cmp.Or(finding.Name, "left out")), text.Line(finding.Message))
			}
			if len(findings) == 0 {
				p.Line("No problems found")
			}
		})

		if err != nil || len(findings) == 0 {
			return err
		}

		return fault.Check(fault.Memory, "%s in the memories", text.Count(len(findings), "problem")).
			WithHint("fix each with shelf memory edit NAME, or drop it with shelf memory rm NAME")
	})

	return cmd
}
