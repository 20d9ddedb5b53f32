package source

import "github.com/shelf-skills/shelf/resolver/internal/origin"

// Restrict makes s ask refuse before it looks at what a source has.
func (s *Sources) Restrict(refuse func(origin.Source) error) { s.refuse.Store(&refuse) }

// Admit fails for a source that [Sources.Restrict] rules out.
func (s *Sources) Admit(source origin.Source) error {
	if refuse := s.refuse.Load(); refuse != nil {
		return (*refuse)(source)
	}
	return nil
}
