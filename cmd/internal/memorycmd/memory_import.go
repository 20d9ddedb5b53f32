package memorycmd

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory"
)

func newMemoryImportCmd(a *app.App) *cobra.Command {
	var opts memory.ImportOptions
	cmd := &cobra.Command{
		Use:     "import [FOLDER|FILE|-]",
		Short:   "Take in Claude Code's memory folder, or a list from another assistant",
		Example: "  shelf memory import ~/.claude/projects/-srv-app/memory --dry-run\n  shelf memory import - < pasted.txt",
	}

	cmd.Flags().StringVar((*string)(&opts.Scope), "scope", "", "put all but the type user in this `SCOPE`: private or team (default: by type)")
	complete.Flag(a, cmd, "scope", complete.OneOf(memory.Private, memory.Team))
	cmd.Flags().StringVar((*string)(&opts.Type), "type", "", "the `TYPE` of a list's items (default user)")
	complete.Flag(a, cmd, "type", memoryTypes())
	cmd.Flags().BoolVar(&opts.DryRun, "dry-run", false, "say what would be imported")
	cmd.RunE = withMemories(a, func(store *memory.Store, args []string) (err error) {
		opts.Origin.Reason = "imported"
		var imported memory.Imported
		switch {
		case len(args) == 1 && args[0] != "-":
			imported, err = store.Import(cmd.Context(), args[0], opts)
		case len(args) == 0 && app.IsTerminal(a.Stdin):
			return fault.Usage("shelf memory import needs a folder, a file, or - to paste a list").WithHint("see: shelf memory import --help")
		default:
			var list []byte
			list, err = memoryInput(a, "-")
			if err == nil {
				imported, err = store.ImportList(cmd.Context(), list, opts)
			}
		}

		if err != nil {
			return err
		}
		return printImportedMemories(a, imported, opts.DryRun)
	})
	cmdutil.ChangesProject(cmd)

	return cmd
}

func printImportedMemories(a *app.App, imported memory.Imported, dryRun bool) error {
	a.WarnAll(slices.Concat(imported.Warnings, imported.Failed))
	err := a.Print(imported, func(p *app.Page) {
		for _, m := range imported.Added {
			p.Line("+ %s (%s): %s", m.Name, m.Scope, text.Line(m.Description))
		}

		for _, name := range imported.Known {
			p.Line("= %s is there already", text.Line(name))
		}

		for _, skipped := range imported.Skipped {
			p.Line("Skipped %s", text.Line(skipped))
		}

		verb := "Imported"
		if dryRun {
			verb = "Would import"
		}

		p.Line("%s %d; %d known already; %d skipped", verb, len(imported.Added), len(imported.Known), len(imported.Skipped))
		if slices.ContainsFunc(imported.Added, func(m memory.Memory) bool { return m.Scope == memory.Team }) {
			p.Line("Team memories go in the project: read them before you commit.")
		}
	})

	if err != nil || len(imported.Failed) == 0 {
		return err
	}
	return fault.New(fault.Import, "%d could not be imported", len(imported.Failed)).WithHint("fix what the warnings name, then import again; the rest will not be repeated")
}

func newMemoryExportCmd(a *app.App) *cobra.Command {
	var filter memoryFilter
	cmd := &cobra.Command{
		Use:     "export [FOLDER]",
		Short:   "Print the memories as a list, or copy them to a folder",
		Example: "  shelf memory export --scope private\n  shelf memory export ~/backup/memory",
	}

	memoryFilterFlags(a, cmd, &filter)
	cmd.RunE = withMemories(a, func(store *memory.Store, args []string) error {
		memories, err := chosenMemories(a, store, filter)
		if err != nil {
			return err
		}

		result := struct {
			Memories []memoryWithText `json:"memories"`
		}{make([]memoryWithText, len(memories))}
		for i, m := range memories {
			result.Memories[i] = withText(m)
		}

		if len(args) == 0 {
			return a.Print(result, func(p *app.Page) { p.Content([]byte(memory.AsList(memories))) })
		}
		if err := store.Export(memories, args[0]); err != nil {
			return err
		}
		return a.Print(result, func(p *app.Page) { p.Line("Exported %s to %s", text.Count(len(memories), "file"), args[0]) })
	})

	return cmd
}
