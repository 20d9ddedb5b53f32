package graph

import (
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// Withdrawn tells the solver's messages that a skill with nothing on offer has yanked versions.
func (g *graph) Withdrawn(id string) bool { return len(g.sources.Yanked(g.nodes[id].source)) > 0 }

// leavesRecalled reports whether n is being moved off a recalled version. Unlike
// one that is only yanked, that is not kept as a last resort.
func (g *graph) leavesRecalled(n *node) bool {
	if n.locked == nil || !n.refresh {
		return false
	}

	yanked, _ := g.sources.Yank(n.source, n.locked.Version)
	return yanked.Recalled
}

// stuckOnRecalled returns an error if a conflict keeps a skill at a recalled version.
func (g *graph) stuckOnRecalled(conflict error) error {
	yanks := g.describeYanks()
	for _, id := range slices.Sorted(maps.Keys(g.nodes)) {
		if !g.leavesRecalled(g.nodes[id]) {
			continue
		}

		way := "remove what requires it, which this names: shelf why "
		if _, isRoot := g.Roots[g.Name(id)]; isRoot {
			way = "drop it: shelf remove "
		}

		return fault.Check(fault.Recalled, "no set of versions fits without what was recalled:\n%w%s", conflict, yanks).
			WithHint("allow another version in %s, or %s%s", manifest.FileName, way, text.ShellWord(g.Name(id)))
	}
	return nil
}
