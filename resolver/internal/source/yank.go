package source

import (
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Yanked lists a source's yanked versions, newest first, as far as this command
// has learned of them. It makes no request.
func (s *Sources) Yanked(source origin.Source) []registry.Version {
	stored, _ := s.yanked.Load(source)
	versions, _ := stored.([]registry.Version)
	return versions
}

// KnowsYanks reports whether a source has told this command of its yanks, or at least its recalls.
func (s *Sources) KnowsYanks(source origin.Source) bool {
	_, known := s.yanked.Load(source)
	return known
}

// Yank finds one version among [Sources.Yanked].
func (s *Sources) Yank(source origin.Source, version string) (registry.Version, bool) {
	for _, yanked := range s.Yanked(source) {
		if yanked.Version == version {
			return yanked, true
		}
	}
	return registry.Version{}, false
}

// SayYanked describes a yank in a message.
func SayYanked(name string, yanked registry.Version) string {
	if yanked.Recalled {
		return fmt.Sprintf("%s %s was recalled: %s", name, yanked.Version, yanked.Reason)
	}
	return fmt.Sprintf("%s %s was yanked: %s", name, yanked.Version, yanked.Reason)
}

func (s *Sources) noteYanks(source origin.Source, versions []registry.Version) {
	s.yanked.Store(source, slices.DeleteFunc(slices.Clone(versions), func(v registry.Version) bool { return !v.Yanked }))
}
