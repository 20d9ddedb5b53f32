package contextcmd

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

type remoteSearchReport struct {
	Registry string                  `json:"registry"`
	Results  []registry.CatalogEntry `json:"results"`
}

func searchRemote(ctx context.Context, a *app.App, query string, limit int) error {
	location, err := a.RegistryLocation(a.Registry)
	if err != nil {
		return err
	}

	entries, err := a.Client().Catalog(ctx, location)
	if errors.Is(err, registry.ErrNotFound) {
		return fault.New(fault.NotFound, "%w", err).WithHint("name a registry with --registry HOST/NAMESPACE")
	}
	if err != nil {
		return err
	}

	documents := make([]rank.Document, len(entries))
	for i, entry := range entries {
		documents[i] = rank.Document{Title: entry.Name, Summary: entry.Description}
	}

	report := remoteSearchReport{location, []registry.CatalogEntry{}}
	matches := rank.Build(documents).Search(query)
	for _, match := range matches[:min(len(matches), limit)] {
		report.Results = append(report.Results, entries[match.Doc])
	}

	return a.Print(report, func(p *app.Page) {
		if len(matches) == 0 {
			p.Line("No match among %s in %s", text.Count(len(entries), "skill"), text.Line(location))
			return
		}

		for _, entry := range report.Results {
			p.Line("- %s: %s", text.Line(entry.Name+" "+entry.Version), app.Clip(entry.Description, maxHitDescription))
		}

		if filepath.IsAbs(location) {
			p.Line("Install one with: shelf add NAME --registry %s", text.ShellWord(location))
		} else {
			p.Line("Install one with: shelf add %s", text.ShellWord(report.Results[0].Repository))
		}
	})
}
