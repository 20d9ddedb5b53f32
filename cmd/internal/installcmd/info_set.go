package installcmd

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// printSet lists every rule and member: one that was cut off could be the one that matters.
func printSet(p *app.Page, set *resolver.SetInfo) {
	field := func(label, value string) {
		if value != "" {
			p.Wrapped(fmt.Sprintf("%-10s", label), hidden.Reveal(value))
		}
	}

	if set.Allow != nil {
		field("allow", cmp.Or(strings.Join(set.Allow, ", "), "only the project's own folders"))
	}
	field("signed", strings.Join(set.Trust, ", "))

	var budgets []string
	if set.IndexBudget > 0 {
		budgets = append(budgets, fmt.Sprintf("%d tokens for the index", set.IndexBudget))
	}
	if set.BodyBudget > 0 {
		budgets = append(budgets, fmt.Sprintf("%d tokens for each body", set.BodyBudget))
	}
	field("budget", strings.Join(budgets, ", "))

	p.Line("")
	p.Line("A set of %s:", text.Count(len(set.Members), "skill"))
	for _, member := range set.Members {
		line := strings.TrimSpace(member.Name + " " + member.Version)
		if member.Source != "" {
			line += " from " + member.Source
		}
		if member.Shelved {
			line += " (shelved)"
		}
		p.Wrapped("  ", hidden.Reveal(line))
	}
}
