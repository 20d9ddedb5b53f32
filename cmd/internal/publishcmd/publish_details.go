package publishcmd

import (
	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

func renderProvenance(p *app.Page, skill *registry.Publication) {
	if place := skill.Provenance.Place(); place != "" {
		p.Line("  source: %s", text.Line(place))
	}

	if skill.Uncommitted {
		p.Line("  commit: none recorded, since the skill has uncommitted changes")
	} else if change := skill.Provenance.Change(); change != "" {
		p.Line("  commit: %s", change)
	}
}

func renderEvaluation(p *app.Page, evaluation registry.Evaluation, dryRun bool) {
	if evaluation.IsZero() {
		return
	}

	verb := "attached"
	if dryRun {
		verb = "would attach"
	}

	p.Line("  %s the eval by %s", verb, text.Line(evaluation.Setting()))
	p.Line("    %s", text.Line(evaluation.Outcome()))
}

// renderFiles lists what differs from the version before, or all of a first version.
func renderFiles(p *app.Page, skill *registry.Publication) {
	list := func(label string, files []string) {
		for _, file := range files {
			p.Line("  %s: %s", label, text.Line(file))
		}
	}

	changes := skill.Changes
	if changes == nil {
		list("file", skill.Files)
		return
	}

	list("added", changes.Added)
	list("changed", changes.Changed)
	list("gone", changes.Gone)
	if changes.Unchanged > 0 {
		p.Line("  %s as in %s", text.Count(changes.Unchanged, "file"), changes.Since)
	}
}

func renderGone(p *app.Page, gone []registry.CatalogEntry) {
	for _, entry := range gone {
		p.Styled(app.Yellow, "gone")
		p.Line(" %s is not in this tree, and stays published; to retire it: shelf deprecate NAME --use NEW", text.Line(entry.Name+" "+entry.Version))
	}
}
