package contextcmd

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

type remoteSearchReport struct {
	Registry string         `json:"registry"`
	Results  []remoteResult `json:"results"`
}

type remoteResult struct {
	registry.CatalogEntry
	Denied bool `json:"denied,omitempty"` // the catalog lists it, but this user may not read it
}

func searchRemote(ctx context.Context, a *app.App, query string, limit int) error {
	location, err := a.RegistryLocation(a.Registry)
	if err != nil {
		return err
	}
	return searchRegistry(ctx, a, location, query, limit)
}

func searchRegistry(ctx context.Context, a *app.App, location, query string, limit int) error {
	client := a.Client()
	entries, err := client.Catalog(ctx, location)
	if errors.Is(err, registry.ErrNotFound) {
		return fault.New(fault.NotFound, "%w", err).WithHint("name a registry with --registry HOST/NAMESPACE, or a repository or folder with --in SOURCE")
	}
	if err != nil {
		return err
	}

	documents := make([]rank.Document, len(entries))
	for i, entry := range entries {
		documents[i] = rank.Document{Title: entry.Name, Summary: entry.Description}
	}

	report := remoteSearchReport{location, []remoteResult{}}
	matches := rank.Build(documents).Search(query)
	for _, match := range matches[:min(len(matches), limit)] {
		report.Results = append(report.Results, remoteResult{CatalogEntry: entries[match.Doc]})
	}

	markDenied(ctx, client, report.Results)
	return a.Print(report, func(p *app.Page) { printRemoteHits(p, report, len(entries)) })
}

// markDenied asks for each result's tags, because some registries set access for
// each repository, whatever the catalog lists. No other failure marks a result.
func markDenied(ctx context.Context, client *registry.Client, results []remoteResult) {
	const parallel = 8

	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range results {
		group.Go(func() error {
			repository, err := client.Repository(results[i].Repository)
			if err == nil {
				_, err = repository.Versions(ctx)
			}

			results[i].Denied = fault.Is(err, fault.Denied, fault.Unauthorized)
			return nil
		})
	}

	_ = group.Wait() // none returns an error
}

func printRemoteHits(p *app.Page, report remoteSearchReport, searched int) {
	if len(report.Results) == 0 {
		p.Line("No match among %s in %s", text.Count(searched, "skill"), text.Line(report.Registry))
		return
	}

	for _, result := range report.Results {
		title := result.Name + " " + result.Version
		if result.Set {
			title += " (set)"
		}
		if result.Deprecation.Deprecated {
			title += " (" + result.Deprecation.String() + ")"
		}
		if result.Denied {
			title += " (private or deleted)"
		}
		p.Line("- %s: %s", text.Line(title), app.Clip(result.Description, maxHitDescription))
	}

	readable := slices.IndexFunc(report.Results, func(result remoteResult) bool { return !result.Denied })
	if readable < 0 {
		host, _, _ := strings.Cut(report.Registry, "/")
		p.Line("You may not read any of these. If you have access, run: shelf login %s", text.ShellWord(host))
		return
	}

	source := text.ShellWord(report.Results[readable].Repository)
	if filepath.IsAbs(report.Registry) {
		source = "NAME --registry " + text.ShellWord(report.Registry)
	}

	p.Line("Read one with: shelf info %s --show", source)
	p.Line("Install one with: shelf add %s", source)
}
