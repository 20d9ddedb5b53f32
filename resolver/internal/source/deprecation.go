package source

import (
	"context"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Listed returns a source's versions, if this command has listed them. It makes no request.
func (s *Sources) Listed(source origin.Source) []registry.Version {
	list := s.versions.started(source)
	if list == nil {
		return nil
	}

	versions, err := list()
	if err != nil {
		return nil
	}
	return versions
}

// Deprecation is that of the [Sources.Listed] versions.
func (s *Sources) Deprecation(source origin.Source) registry.Deprecation {
	versions := s.Listed(source)
	if len(versions) == 0 {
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
