package contextcmd

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

type remoteSearchReport struct {
	Registry string                  `json:"registry"`
	Results  []registry.SearchResult `json:"results"`
}

func searchRemote(ctx context.Context, a *app.App, query string, limit int) error {
	location, err := a.RegistryLocation(a.Registry)
	if err != nil {
		return err
	}
	return searchRegistry(ctx, a, location, query, limit)
}

func searchRegistry(ctx context.Context, a *app.App, location, query string, limit int) error {
	dirs, _ := home.Find() // a search works without a cache
	results, searched, err := a.Client().Search(ctx, location, query, registry.SearchOptions{Limit: limit, CacheDir: dirs.Cache})
	if errors.Is(err, registry.ErrNotFound) {
		return fault.New(fault.NotFound, "%w", err).WithHint("name a registry with --registry HOST/NAMESPACE, or a repository or folder with --in SOURCE")
	}
	if err != nil {
		return err
	}

	report := remoteSearchReport{location, results}
	return a.Print(report, func(p *app.Page) { printRemoteHits(p, report, searched) })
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

	readable := slices.IndexFunc(report.Results, func(result registry.SearchResult) bool { return !result.Denied })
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
