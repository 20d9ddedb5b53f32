package memorycmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

type historyEntry struct {
	history.Version
	Diff string `json:"diff,omitempty"`
}

func newHistoryCmd(a *app.App) *cobra.Command {
	var diff bool
	var show int
	cmd := &cobra.Command{
		Use:               "history TARGET",
		Short:             "List the versions of a memory, a note or one of this project's skills",
		SuggestFor:        []string{"log"},
		Example:           "  shelf history deploy-days --diff\n  shelf history skills/review/SKILL.md --show 2",
		ValidArgsFunction: complete.NameOrPath(a, offerVersioned),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, path, err := a.HistoryOf(args[0])
			if err != nil {
				return err
			}

			versions, err := store.History(path)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("show") {
				return showVersion(a, store, path, versions, show)
			}
			return printHistory(a, store, path, versions, diff)
		},
	}

	cmd.Flags().BoolVar(&diff, "diff", false, "show what each version changed")
	cmd.Flags().IntVar(&show, "show", 0, "print version `N`")
	complete.Flag(a, cmd, "show", offerVersions)
	cmd.MarkFlagsMutuallyExclusive("diff", "show")
	return cmd
}

func showVersion(a *app.App, store *history.Store, path string, versions []history.Version, number int) error {
	i := slices.IndexFunc(versions, func(v history.Version) bool { return v.Number == number })
	if i < 0 {
		return fault.New(fault.NotFound, "%s has no version %d", path, number).WithHint("leave out --show to see its versions")
	}

	content, err := store.Content(path, versions[i])
	if err != nil {
		return err
	}

	result := struct {
		history.Version
		Text string `json:"text"`
	}{versions[i], string(content)}
	return a.Print(result, func(p *app.Page) { p.Content(content) })
}

func printHistory(a *app.App, store *history.Store, path string, versions []history.Version, diff bool) error {
	entries, rows := make([]historyEntry, len(versions)), make([][]string, len(versions))
	var before []byte
	for i, v := range versions {
		entries[i].Version = v
		if v.Hash == history.Absent {
			v.Reason = strings.TrimSuffix("deleted: "+v.Reason, ": ")
		}

		rows[i] = []string{strconv.Itoa(v.Number), v.Time.Local().Format(app.MinuteFormat), v.Author, v.Conversation, v.Reason}
		if diff {
			content, err := store.Content(path, v)
			if err != nil {
				return err
			}
			entries[i].Diff, before = linediff.Unified("a/"+path, "b/"+path, string(before), string(content)), content
		}
	}

	result := struct {
		Path     string         `json:"path"`
		Versions []historyEntry `json:"versions"`
	}{path, entries}

	return a.Print(result, func(p *app.Page) {
		p.Line("%s", path)
		p.Table([]string{">#", "WHEN", "WHO", "CONVERSATION", "WHY"}, rows)
		for _, entry := range entries {
			if entry.Diff != "" {
				p.Styled(app.Bold, "\nVersion "+strconv.Itoa(entry.Number)+"\n")
				p.Patch(entry.Diff)
			}
		}
	})
}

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
	return cmd
}

// offerVersioned lists what has a history.
func offerVersioned(a *app.App, args []string) []complete.Offer {
	return complete.AnyOf(complete.Memories, complete.Notes, complete.Listed, complete.Shelved)(a, args)
}

// offerVersions lists the history of what the first argument names.
func offerVersions(a *app.App, args []string) (offers []complete.Offer) {
	if len(args) == 0 {
		return nil
	}

	store, path, err := a.HistoryOf(args[0])
	if err != nil {
		return nil
	}

	versions, _ := store.History(path)
	for _, v := range versions {
		offers = append(offers, complete.Offer{Word: strconv.Itoa(v.Number), About: v.Time.Local().Format(app.MinuteFormat) + " " + v.Reason})
	}
	return offers
}
