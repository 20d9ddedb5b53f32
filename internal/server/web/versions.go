package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/shelf-skills/shelf/registry"
)

// Before returns the version that precedes another, if any.
func (p *skillPage) Before(version string) string {
	if i := p.position(version); i+1 < len(p.Versions) {
		return p.Versions[i+1].Version
	}
	return ""
}

func (p *skillPage) position(version string) int {
	return slices.IndexFunc(p.Versions, func(v registry.Version) bool { return v.Version == version })
}

func (s *site) compare(ctx context.Context, page *skillPage, from string) error {
	page.From = cmp.Or(from, page.From)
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
