package source

import (
	"fmt"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// Restrict makes s ask refuse before it looks at what a source has.
func (s *Sources) Restrict(refuse func(origin.Source) error) { s.refuse.Store(&refuse) }

// Admit fails for a source that [Sources.Restrict] rules out. A registry's mirror
// must pass too, since no lock vouches yet for a version that is chosen there.
func (s *Sources) Admit(source origin.Source) error {
	refuse := s.refuse.Load()
	if refuse == nil {
		return nil
	}
	if err := (*refuse)(source); err != nil || !source.Traits().Registry {
		return err
	}

	mirror, err := s.ReadFrom(source)
	if err != nil || mirror == source {
		return err
	}
	if err := (*refuse)(mirror); err != nil {
		return fmt.Errorf("SHELF_MIRROR may supply only what is locked: %w", err)
	}
	return nil
}
