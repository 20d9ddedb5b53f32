package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/memory/recall"
)

// Agents read the results, so each character costs context.
const maxHitDescription = 240

type searchReport struct {
	Results []searchResult `json:"results"`
}

type searchResult struct {
	Kind string `json:"kind"`
	index.Hit
}

func newSearchCmd(a *app) *cobra.Command {
	var limit int
	var remote bool
	var past conversationSearch
	cmd := &cobra.Command{
		Use:        "search QUERY...",
		Short:      "Find skills, memories and notes by keywords or a whole task",
		SuggestFor: []string{"find"},
		Example: `  shelf search pdf forms
  shelf search "why is this Postgres query slow?" --limit 3
  shelf search --remote changelog --registry ghcr.io/acme/skills
  shelf search --conversations "flaky login test"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if past.show == "" {
				return checkArgs(cmd, args)
			} else if len(args) > 0 {
				return fault.Usage("give a query or --show, not both")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 {
				return fault.Usage("--limit must be at least 1, not %d", limit)
			}
			if err := refuseImpliedOff(cmd, "remote", "registry"); err != nil {
				return err
			}
			if err := refuseImpliedOff(cmd, "conversations", "show", "transcripts"); err != nil {
				return err
			}

			query := strings.Join(args, " ")
			if past.wanted || past.show != "" || len(past.transcripts) > 0 {
				return a.searchConversations(cmd.Context(), past, query, limit)
			}
			if remote || a.registry != "" {
				return a.searchRemote(cmd.Context(), query, limit)
			}

			ix, err := a.index()
			if err != nil {
				return err
			}

			a.warnUninstalled()
			hits, err := ix.Search(query, limit)
			if err != nil {
				return err
			}
			return a.printHits(append(skillResults(a.withOwnHits(ix, hits, query, limit)), a.recalledResults(query, limit)...))
		},
	}

	cmd.Flags().IntVar(&limit, "limit", 5, "show at most this many skills, and as many memories and notes")
	cmd.Flags().BoolVar(&remote, "remote", false, "search a registry's catalog instead")
	cmd.Flags().StringVar(&a.registry, "registry", "", "search `REGISTRY`: host/namespace, or a folder (implies --remote)")
	past.register(cmd)
	a.globalFlag(cmd)
	a.networkFlags(cmd)
	return cmd
}

func skillResults(hits []index.Hit) []searchResult {
	results := make([]searchResult, len(hits))
	for i, hit := range hits {
		results[i] = searchResult{recall.Skill, hit}
	}
	return results
}

// recalledResults only warns, since a broken memory must not hide the skills.
func (a *app) recalledResults(query string, limit int) (results []searchResult) {
	var hits []recall.Hit
	store, err := a.recall()
	if err == nil {
		hits, err = store.WithUnassigned().Search(query, limit)
	}
	if err != nil {
		a.warn("some memories or notes were not searched: %v", err)
	}

	for _, hit := range hits {
		entry := index.Entry{Name: hit.Name, Description: hit.Description, Path: hit.Path, Dir: filepath.Dir(hit.Path)}
		results = append(results, searchResult{hit.Kind, index.Hit{Entry: entry, Score: hit.Score}})
	}
	return results
}

func (a *app) printHits(hits []searchResult) error {
	return a.print(searchReport{hits}, func(p *page) {
		if len(hits) == 0 {
			p.line("No skill matches. Try other words, or see them all with: %s", a.scoped("shelf index --all"))
			p.line("To search the registry, add --remote.")
			return
		}

		for _, hit := range hits {
			description := []rune(text.Line(hit.Description))
			if len(description) > maxHitDescription {
				description = append(description[:maxHitDescription], '…')
			}
			p.line("- %s: %s", text.Line(hit.Name), string(description))
		}
		p.line("Read one with: %s", a.scoped("shelf load NAME"))
	})
}

// ownIndex is the user's own skills as seen from a project, or nil.
func (a *app) ownIndex() *index.Index {
	dirs, err := home.Find()
	if a.global || err != nil || dirs.User == "" {
		return nil
	}

	own, _ := index.OpenUser(dirs.User) // a project needs no home folder
	return own
}

// withOwnHits fills the room left by a project's hits with the user's shelved skills.
func (a *app) withOwnHits(project *index.Index, hits []index.Hit, query string, limit int) []index.Hit {
	own := a.ownIndex()
	if own == nil || len(hits) >= limit {
		return hits
	}

	more, _ := own.Search(query, limit) // search --global reports what is wrong there
	for _, hit := range more {
		if !hit.Shelved || len(hits) >= limit {
			continue
		}
		if _, err := project.Find(hit.Name); err != nil {
			hits = append(hits, hit)
		}
	}
	return hits
}

// findSkill looks in ix, and then among the user's shelved skills.
func (a *app) findSkill(ix *index.Index, name string) (index.Entry, error) {
	entry, err := ix.Find(name)
	if err == nil || !fault.Is(err, fault.NotFound) {
		return entry, err
	}

	if own := a.ownIndex(); own != nil {
		if shelved, err := own.Find(name); err == nil && shelved.Shelved {
			return shelved, nil
		}
	}
	return entry, err
}
