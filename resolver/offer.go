package resolver

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// offerSiblings asks whether to add the skills that the picks refer to, and
// then those that these refer to. It returns the picks with all that were accepted.
func (s *session) offerSiblings(ctx context.Context, picks []pick, offer func(name string, siblings []string) bool) []pick {
	settled := setOf(slices.Concat(s.locked.Names(), namesOfPicks(picks)))
	isSettled := func(name string) bool { return settled[name] }

	for next := 0; next < len(picks); next++ {
		from := picks[next]
		bundle, err := s.bundleOf(ctx, from)
		if err != nil {
			continue // solving or staging reports it
		}

		for _, required := range bundle.Requires {
			settled[required.Name] = true
		}

		siblings := s.lackOf(ctx, from, download.Outside(bundle), isSettled).siblings
		for _, sibling := range siblings {
			settled[sibling.name] = true
		}
		if len(siblings) > 0 && offer(from.name, namesOfPicks(siblings)) {
			picks = append(picks, siblings...)
		}
	}
	return picks
}

func (s *session) bundleOf(ctx context.Context, picked pick) (*skill.Bundle, error) {
	release, err := s.releaseOf(ctx, picked)
	if err != nil {
		return nil, err
	}
	return s.from.Fetch(ctx, picked.Source, picked.Ref, release.Pin, picked.name)
}

func (s *session) releaseOf(ctx context.Context, picked pick) (*source.Release, error) {
	if picked.Traits().Registry {
		return s.newestRelease(ctx, origin.Typed{Source: picked.Source, Track: picked.Track})
	}
	return s.from.Release(ctx, picked.Source, picked.Track, "")
}

func namesOfPicks(picks []pick) []string {
	names := make([]string, len(picks))
	for i, picked := range picks {
		names[i] = picked.name
	}
	return names
}
