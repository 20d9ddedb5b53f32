package resolver

import (
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/trust"
)

// layers are the rules that bind the project, as the operation has it so far.
func (s *session) layers() ([]layer, error) { return s.rules(s.manifest, s.sets) }

// trustTables are the [trust] tables of all layers.
func (s *session) trustTables() ([]trust.Table, error) {
	layers, err := s.layers()

	var tables []trust.Table
	for _, l := range layers {
		tables = append(tables, trust.Table{From: l.from, Rules: l.trust, KeyDir: l.keyDir, Within: l.within})
	}
	return tables, err
}

// limits are the lowest that any layer sets, and where each is from.
type limits struct {
	manifest.Budget
	indexFrom, bodyFrom string
}

func lowestLimits(layers []layer) limits {
	// On a tie the later layer is named, since raising the project's own would not help.
	tightens := func(limit, current int) bool { return limit != 0 && (current == 0 || limit <= current) }

	var lowest limits
	for _, l := range layers {
		if tightens(l.budget.Index, lowest.Index) {
			lowest.Index, lowest.indexFrom = l.budget.Index, l.from
		}
		if tightens(l.budget.Body, lowest.Body) {
			lowest.Body, lowest.bodyFrom = l.budget.Body, l.from
		}
	}
	return lowest
}
