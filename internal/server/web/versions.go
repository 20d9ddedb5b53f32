package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// Before returns the last good version before another, if any: the one that its
// users would update from. So what a yanked version or a pre-release brought in
// counts among the changes of the next good one.
func (p *skillPage) Before(version string) string {
	for _, earlier := range p.Versions[p.position(version)+1:] {
		sameAudience := p.IsPrerelease(version) || !p.IsPrerelease(earlier.Version)
		if !earlier.Yanked && sameAudience {
			return earlier.Version
		}
	}
	return ""
}

// IsPrerelease reports whether a version is one.
func (*skillPage) IsPrerelease(version string) bool { return catalog.IsPrerelease(version) }

// FromVersion is the version that the page's is compared with, or the zero one.
func (p *skillPage) FromVersion() registry.Version {
	if i := p.position(p.From); i >= 0 {
		return p.Versions[i]
	}
	return registry.Version{}
}

// Skipped lists the yanked versions between the two that are compared.
func (p *skillPage) Skipped() []registry.Version {
	newer, older := p.position(p.Version.Version), p.position(p.From)
	if p.From == "" {
		older = len(p.Versions)
	}
	if older <= newer {
		return nil
	}

	between := slices.Clone(p.Versions[newer+1 : older])
	return slices.DeleteFunc(between, func(v registry.Version) bool { return !v.Yanked })
}

func (p *skillPage) position(version string) int {
	return slices.IndexFunc(p.Versions, func(v registry.Version) bool { return v.Version == version })
}

func (s *site) compare(ctx context.Context, page *skillPage, from string) error {
	page.From = cmp.Or(from, page.From)
	if page.From == "" { // with nothing good before it, every file is new
		page.Changes = compareBundles(&skill.Bundle{Skill: &skill.Skill{}}, page.Bundle)
		return nil
	}

	if page.position(page.From) < 0 {
		return registry.ErrNotFound
	}

	before, err := s.lib.Bundle(ctx, page.Repository, page.From)
	if err != nil {
		return err
	}

	page.Changes = compareBundles(before, page.Bundle)
	return nil
}
