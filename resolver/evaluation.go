package resolver

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// addEvaluation adds what the publisher measured of exactly the content that info
// describes, so an edited copy has none. versions are the source's.
func (s *session) addEvaluation(ctx context.Context, source origin.Source, versions []registry.Version, info *Info) {
	i := slices.IndexFunc(versions, func(v registry.Version) bool { return v.Version == info.Version })
	if i < 0 {
		return
	}

	repository, err := s.from.Repository(source)
	if err == nil {
		info.Evaluation, err = repository.Evaluation(ctx, versions[i], info.Hash)
	}
	if err != nil {
		info.Warnings = append(info.Warnings, "its evaluation could not be read: "+err.Error())
	}
}
