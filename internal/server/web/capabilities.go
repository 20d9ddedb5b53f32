package web

import (
	"context"
	"log/slog"
	"slices"

	"github.com/shelf-skills/shelf/skill"
)

// maxOpenScripts is how many scripts are listed before the list folds. No other kind
// folds, so that a long list cannot hide a host.
const maxOpenScripts = 5

// capabilities are what a version can do, beside the version that it is compared with.
type capabilities struct {
	All, Gained   []capabilityGroup
	CompareFailed bool
}

// A capabilityGroup holds the capabilities of one kind.
type capabilityGroup struct {
	Heading string
	Items   []capability
	Folded  bool
}

type capability struct {
	skill.Capability
	New bool
}

func (s *site) capabilities(ctx context.Context, page *skillPage) capabilities {
	all := page.Bundle.Capabilities()
	if page.From == "" {
		return capabilities{All: groupCapabilities(all, nil)}
	}

	before, err := s.lib.Bundle(ctx, page.Repository, page.From)
	if err != nil {
		slog.WarnContext(ctx, "earlier version not read", "repository", page.Repository, "error", err)
		return capabilities{All: groupCapabilities(all, nil), CompareFailed: true}
	}

	gained := skill.Gained(before.Capabilities(), all)
	return capabilities{All: groupCapabilities(all, gained), Gained: groupCapabilities(gained, nil)}
}

// groupCapabilities takes a list that is sorted by kind, and marks those that are in gained.
func groupCapabilities(all, gained []skill.Capability) []capabilityGroup {
	isNew := map[skill.Capability]bool{}
	for _, each := range gained {
		isNew[each] = true
	}

	var groups []capabilityGroup
	for i, each := range all {
		if i == 0 || each.Kind != all[i-1].Kind {
			groups = append(groups, capabilityGroup{Heading: capabilityHeading(each.Kind)})
		}

		group := &groups[len(groups)-1]
		group.Items = append(group.Items, capability{each, isNew[each]})
		group.Folded = each.Kind == skill.CapabilityScript && len(group.Items) > maxOpenScripts
	}
	return groups
}

// HasNew reports whether the version gained any of the group.
func (g capabilityGroup) HasNew() bool {
	return slices.ContainsFunc(g.Items, func(c capability) bool { return c.New })
}

func capabilityHeading(kind skill.CapabilityKind) string {
	switch kind {
	case skill.CapabilityScript:
		return "Scripts"
	case skill.CapabilityHost:
		return "Hosts that it contacts"
	case skill.CapabilityCredential:
		return "Credentials that it reads"
	case skill.CapabilityPipedDownload:
		return "Downloads that it runs"
	case skill.CapabilityHook:
		return "Hooks"
	case skill.CapabilityLoadCommand:
		return "Commands run as it loads"
	case skill.CapabilityTool:
		return "Tools allowed without asking"
	case skill.CapabilityPlugin:
		return "A plugin, which can bring hooks and MCP servers"
	}
	return string(kind)
}
