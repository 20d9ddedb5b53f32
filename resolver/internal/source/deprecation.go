package source

import (
	"context"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Deprecation is a source's, if this command has listed its versions. It makes no request.
func (s *Sources) Deprecation(source origin.Source) registry.Deprecation {
	list := s.versions.started(source)
	if list == nil {
		return registry.Deprecation{}
	}

	versions, err := list()
	if err != nil || len(versions) == 0 {
		return registry.Deprecation{}
	}
	return versions[0].Deprecation
}

// started returns the call that gives key's value, or nil if nobody has asked for it.
func (m *memo[K, V]) started(key K) func() (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls[key]
}

// Tag is how a registry spells one of the versions that [Sources.Offers] listed.
func (s *Sources) Tag(ctx context.Context, source origin.Source, version string) string {
	tags, _ := s.tags(ctx, source) // Offers has returned any error
	for _, tag := range tags {
		if tag.Version == version {
			return tag.Tag
		}
	}
	return version
}
