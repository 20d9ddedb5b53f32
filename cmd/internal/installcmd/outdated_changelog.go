package installcmd

import (
	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// printPublisherNews prints a skill's successor, and the commits that an update would bring.
func printPublisherNews(p *app.Page, s resolver.Outdated) {
	if s.Deprecation.Deprecated {
		p.Line("%s is %s", text.Line(s.Name), s.Deprecation)
	}

	if s.Changelog == nil {
		return
	}

	revisions := *s.Changelog
	if place := revisions[0].Provenance.Place(); place != "" {
		p.Line("%s, from %s:", text.Line(s.Name), place)
	} else {
		p.Line("%s:", text.Line(s.Name))
	}

	for _, revision := range revisions {
		p.Line("  %s  %s", revision.Version, revision.Provenance.Change())
	}
}
