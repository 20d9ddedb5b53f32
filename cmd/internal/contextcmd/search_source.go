package contextcmd

import (
	"context"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/rank"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

type sourceSearchReport struct {
	Source  string            `json:"source"`
	Results []resolver.Choice `json:"results"`
}

// searchSource is search --in.
func searchSource(ctx context.Context, a *app.App, source, query string, limit int) error {
	if source == "" {
		return fault.Usage("--in needs a repository, a folder or a registry")
	}

	project, err := a.Project()
	if err != nil {
		return err
	}

	contents, err := project.Browse(ctx, source)
	if err != nil {
		return err
	}
	if contents.Registry != "" {
		return searchRegistry(ctx, a, contents.Registry, query, limit)
	}

	documents := make([]rank.Document, len(contents.Skills))
	for i, found := range contents.Skills {
		documents[i] = rank.Document{Title: found.Folder, Summary: found.Description + "\n" + found.WhenToUse, Body: found.Body}
	}

	report := sourceSearchReport{address.Clean(contents.Source), []resolver.Choice{}}
	matches := rank.Build(documents).Search(query)
	for _, match := range matches[:min(len(matches), limit)] {
		found := contents.Skills[match.Doc]
		report.Results = append(report.Results, resolver.Choice{Name: found.Folder, Description: found.Description, Dir: found.Dir, Set: found.IsSet()})
	}

	return a.Print(report, func(p *app.Page) { printSourceHits(p, report, len(documents)) })
}

func printSourceHits(p *app.Page, report sourceSearchReport, searched int) {
	source := text.ShellWord(report.Source)
	if len(report.Results) == 0 {
		p.Line("No match among %s in %s", text.Count(searched, "skill"), text.Line(report.Source))
		if searched > 0 {
			p.Line("Try other words, or see what it holds with: shelf info %s", source)
		}
		return
	}

	for _, result := range report.Results {
		if result.Set {
			result.Name += " (set)"
		}
		p.Line("- %s: %s", text.Line(result.Name), app.Clip(result.Description, maxHitDescription))
	}

	p.Line("Read one with: shelf info %s --skill NAME --show", source)
	p.Line("Install one with: shelf add %s --skill NAME", source)
}
