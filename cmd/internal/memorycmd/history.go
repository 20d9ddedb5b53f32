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
