package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/memory/history"
)

const minuteFormat = "2006-01-02 15:04"

// guardedTarget finds the file that a name or a path means.
func (a *app) guardedTarget(target string) (*history.Store, string, error) {
	store, err := a.guard()
	if err != nil {
		return nil, "", err
	}

	path, err := store.Find(target)
	return store, path, err
}

type historyEntry struct {
	history.Version
	Diff string `json:"diff,omitempty"`
}

func newHistoryCmd(a *app) *cobra.Command {
	var diff bool
	var show int
	cmd := &cobra.Command{
		Use:               "history TARGET",
		Short:             "List the versions of a memory, a note or one of this project's skills",
		SuggestFor:        []string{"log"},
		Example:           "  shelf history deploy-days --diff\n  shelf history skills/review/SKILL.md --show 2",
		ValidArgsFunction: a.completeNameOrPath(a.offerGuarded),
		RunE: func(cmd *cobra.Command, args []string) error {
			store, path, err := a.guardedTarget(args[0])
			if err != nil {
				return err
			}

			versions, err := store.History(path)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("show") {
				return a.showVersion(store, path, versions, show)
			}
			return a.printHistory(store, path, versions, diff)
		},
	}

	cmd.Flags().BoolVar(&diff, "diff", false, "show what each version changed")
	cmd.Flags().IntVar(&show, "show", 0, "print version `N`")
	a.completeFlag(cmd, "show", a.offerVersions)
	cmd.MarkFlagsMutuallyExclusive("diff", "show")
	return cmd
}

func (a *app) showVersion(store *history.Store, path string, versions []history.Version, number int) error {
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
	return a.print(result, func(p *page) { p.content(content) })
}

func (a *app) printHistory(store *history.Store, path string, versions []history.Version, diff bool) error {
	entries, rows := make([]historyEntry, len(versions)), make([][]string, len(versions))
	var before []byte
	for i, v := range versions {
		entries[i].Version = v
		if v.Hash == history.Absent {
			v.Reason = strings.TrimSuffix("deleted: "+v.Reason, ": ")
		}

		rows[i] = []string{strconv.Itoa(v.Number), v.Time.Local().Format(minuteFormat), v.Author, v.Conversation, v.Reason}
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

	return a.print(result, func(p *page) {
		p.line("%s", path)
		p.table([]string{">#", "WHEN", "WHO", "CONVERSATION", "WHY"}, rows)
		for _, entry := range entries {
			if entry.Diff != "" {
				p.styled(bold, "\nVersion "+strconv.Itoa(entry.Number)+"\n")
				p.patch(entry.Diff)
			}
		}
	})
}

func newRollbackCmd(a *app) *cobra.Command {
	var change history.Change
	cmd := &cobra.Command{
		Use:               "rollback TARGET [VERSION]",
		Short:             "Bring back an earlier version, by default the one before this",
		SuggestFor:        []string{"undo", "revert"},
		Example:           "  shelf rollback deploy-days\n  shelf rollback deploy-days 2",
		ValidArgsFunction: a.completeArgs(a.offerGuarded, a.offerVersions),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			number := history.Previous
			if len(args) == 2 {
				number, err = strconv.Atoi(args[1])
				if err != nil || number < 0 {
					return fault.Usage("%q is not a version's number", args[1]).WithHint("see them with shelf history")
				}
			}

			store, path, err := a.guardedTarget(args[0])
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
			if err := a.refreshMemoryIndex(); err != nil {
				return err
			}

			result := struct {
				Path    string   `json:"path"`
				Version int      `json:"version"`
				Hash    string   `json:"hash"`
				Also    []string `json:"also,omitempty"`
			}{path, restored.Number, restored.Hash, others}

			return a.print(result, func(p *page) {
				for _, other := range others {
					p.line("Rolled back %s, which the same edit changed", other)
				}
				if restored.Hash == history.Absent {
					p.line("Removed %s, which did not exist then; roll back again to undo", path)
				} else {
					p.line("%s is back at version %d; roll back again to undo", path, restored.Number)
				}
			})
		},
	}

	cmd.Flags().StringVar(&change.IfHash, "if-hash", "", "refuse unless the file still has this `HASH`")
	return cmd
}

// refreshMemoryIndex brings MEMORY.md up to date after a write that may have been to a memory.
func (a *app) refreshMemoryIndex() error {
	memories, err := a.memories()
	if err == nil {
		a.memoryWarnings(memories.Refresh())
	}
	return err
}
