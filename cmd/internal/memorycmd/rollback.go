package memorycmd

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

func newRollbackCmd(a *app.App) *cobra.Command {
	var change history.Change
	cmd := &cobra.Command{
		Use:               "rollback TARGET [VERSION]",
		Short:             "Bring back an earlier version, by default the one before this",
		SuggestFor:        []string{"undo", "revert"},
		Example:           "  shelf rollback deploy-days\n  shelf rollback deploy-days 2",
		ValidArgsFunction: complete.Args(a, offerVersioned, offerVersions),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			number := history.Previous
			if len(args) == 2 {
				number, err = strconv.Atoi(args[1])
				if err != nil || number < 0 {
					return fault.Usage("%q is not a version's number", args[1]).WithHint("see them with shelf history")
				}
			}

			store, path, err := a.HistoryOf(args[0])
			if err != nil {
				return err
			}

			change.Path = path

			var restored history.Version
			var others []string
			if number == history.Previous {
				restored, others, err = store.Undo(cmd.Context(), change)
			} else {
				restored, err = store.Rollback(cmd.Context(), change, number)
			}

			if err != nil {
				return err
			}
			if err := a.RefreshMemoryIndex(); err != nil {
				return err
			}

			result := struct {
				Path    string   `json:"path"`
				Version int      `json:"version"`
				Hash    string   `json:"hash"`
				Also    []string `json:"also,omitempty"`
			}{path, restored.Number, restored.Hash, others}

			return a.Print(result, func(p *app.Page) {
				for _, other := range others {
					p.Line("Rolled back %s, which the same edit changed", other)
				}
				if restored.Hash == history.Absent {
					p.Line("Removed %s, which did not exist then; roll back again to undo", path)
				} else {
					p.Line("%s is back at version %d; roll back again to undo", path, restored.Number)
				}
			})
		},
	}

	cmd.Flags().StringVar(&change.IfHash, "if-hash", "", "refuse unless the file still has this `HASH`")
	cmdutil.ChangesProject(cmd)

	return cmd
}
