package contextcmd

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

// maxHitDescription limits a result's description, because it costs an agent context.
const maxHitDescription = 240

type searchReport struct {
	Results []searchResult `json:"results"`
}

type searchResult struct {
	Kind string `json:"kind"`
	index.Hit
}

func newSearchCmd(a *app.App) *cobra.Command {
	var limit int
	var remote bool
	var source string
	var past conversationSearch
	cmd := &cobra.Command{
		Use:        "search QUERY...",
		Short:      "Find skills, memories and notes by keywords or a whole task",
		SuggestFor: []string{"find"},
		Example: `  shelf search pdf forms
  shelf search "why is this Postgres query slow?" --limit 3
  shelf search pdf forms --in acme/skills
  shelf search --remote changelog --registry ghcr.io/acme/skills
  shelf search --conversations "flaky login test"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if past.show == "" {
				return cmdutil.CheckArgs(cmd, args)
			}
			if len(args) > 0 {
				return fault.Usage("give a query or --show, not both")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 {
				return fault.Usage("--limit must be at least 1, not %d", limit)
			}
			if err := cmdutil.RefuseImpliedOff(cmd, "remote", "registry"); err != nil {
				return err
			}
			if err := cmdutil.RefuseImpliedOff(cmd, "conversations", "show", "transcripts"); err != nil {
				return err
			}

			query := strings.Join(args, " ")
			if past.wanted || past.show != "" || len(past.transcripts) > 0 {
				return searchConversations(cmd.Context(), a, past, query, limit)
			}
			if cmd.Flags().Changed("in") {
				return searchSource(cmd.Context(), a, source, query, limit)
			}
			if remote || a.Registry != "" {
				return searchRemote(cmd.Context(), a, query, limit)
			}

			ix, err := a.Index()
			if err != nil {
				return err
			}

			warnUninstalled(a)
			hits, err := ix.WithShelvedOf(a.OwnIndex()).Search(query, limit)
			if err != nil {
				return err
			}
			return printHits(a, append(skillResults(hits), recalledResults(a, query, limit)...))
		},
	}

	cmd.Flags().IntVar(&limit, "limit", 5, "show at most this many skills, and as many memories and notes")
	cmd.Flags().BoolVar(&remote, "remote", false, "search a registry's catalog instead")
	cmd.Flags().StringVar(&a.Registry, "registry", "", "search `REGISTRY`: host/namespace, or a folder (implies --remote)")
	cmd.Flags().StringVar(&source, "in", "", "search `SOURCE` instead: a repository, folder, archive, site or registry")
	past.register(cmd)
	for _, other := range []string{"remote", "registry", "conversations", "show", "transcripts"} {
		cmd.MarkFlagsMutuallyExclusive("in", other)
	}

	cmdutil.GlobalFlag(a, cmd)
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func skillResults(hits []index.Hit) []searchResult {
	results := make([]searchResult, len(hits))
	for i, hit := range hits {
		results[i] = searchResult{recall.Skill, hit}
	}
	return results
}

// recalledResults searches memories and notes. A failure is only a warning, so
// that a broken memory does not hide the skills.
func recalledResults(a *app.App, query string, limit int) (results []searchResult) {
	var hits []recall.Hit
	store, err := a.Recall()
	if err == nil {
		hits, err = store.WithUnassigned().Search(query, limit)
	}
	if err != nil {
		a.Warn("some memories or notes were not searched: %v", err)
	}

	for _, hit := range hits {
		entry := index.Entry{Name: hit.Name, Description: hit.Description, Path: hit.Path, Dir: filepath.Dir(hit.Path)}
		results = append(results, searchResult{hit.Kind, index.Hit{Entry: entry, Score: hit.Score}})
	}
	return results
}

func printHits(a *app.App, hits []searchResult) error {
	return a.Print(searchReport{hits}, func(p *app.Page) {
		if len(hits) == 0 {
			printNoMatch(a, p)
			return
		}

		for _, hit := range hits {
			description := []rune(text.Line(hit.Description))
			if len(description) > maxHitDescription {
				description = append(description[:maxHitDescription], '…')
			}
			p.Line("- %s: %s", text.Line(hit.Name), string(description))
		}
		p.Line("Read one with: %s", a.Scoped("shelf load NAME"))
	})
}
