package source

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// yankWait is how long a catalog may hold up a download, for the sake of a warning.
const yankWait = 2 * time.Second

// Yanked lists a source's yanked versions, newest first, as far as this command
// has learned of them. It makes no request.
func (s *Sources) Yanked(source origin.Source) []registry.Version {
	stored, _ := s.yanked.Load(source)
	versions, _ := stored.([]registry.Version)
	return versions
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

// SayYanked words a yank for people.
func SayYanked(name string, yanked registry.Version) string {
	return fmt.Sprintf("%s %s was yanked: %s", name, yanked.Version, yanked.Reason)
}

func (s *Sources) noteYanks(source origin.Source, versions []registry.Version) {
	s.yanked.Store(source, slices.DeleteFunc(slices.Clone(versions), func(v registry.Version) bool { return !v.Yanked }))
}

// learnYanks costs one request a namespace, and more only for a skill that has had a yank.
func (s *Sources) learnYanks(ctx context.Context, source origin.Source) {
	repository, err := s.Repository(source)
	if _, known := s.yanked.Load(source); known || err != nil {
		return
	}
	brief, cancel := context.WithTimeout(ctx, yankWait)
	defer cancel()
	if s.yankCheck.Flagged(brief, repository) {
		_, _ = s.tags(ctx, source) // a lock installs whatever the answer
	}
}
