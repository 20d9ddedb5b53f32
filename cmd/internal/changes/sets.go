package changes

import (
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

func printSet(p *app.Page, set resolver.SetChange) {
	mark, color, version, verb := "~", app.Yellow, set.From+" -> "+set.To, "changes"
	if set.Action == resolver.Added {
		mark, color, version, verb = "+", app.Green, set.To, "brings"
	}
	if set.Action == resolver.Removed {
		mark, color, version, verb = "-", app.Red, set.From, "takes away"
	}

	note := "a set"
	if len(set.Rules) > 0 {
		note += "; " + verb + " rules: " + strings.Join(set.Rules, ", ")
	}

	p.Styled(color, mark+" ")
	p.Styled(app.Plain, text.Line(strings.TrimSpace(set.Name+" "+version)))
	p.Styled(app.Dim, " ("+note+")")
	p.Line("")
}
