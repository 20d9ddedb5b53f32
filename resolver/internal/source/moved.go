package source

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A Departure says what became of a locked skill that its tree no longer has in its folder.
type Departure struct {
	To        *origin.Source // where it is now; nil if it was deleted, or that is unclear
	Namesakes []string       // if To is nil, the folders of other skills with its name
}

// Departure looks for a locked skill in its source as that is now, and returns
// nil if it is still in its place. folder is the name that it is installed under.
// taken reports whether the project has a source as another skill.
func (s *Sources) Departure(ctx context.Context, source origin.Source, track origin.Track, pin origin.Pin, folder string, taken func(origin.Source) bool) (*Departure, error) {
	if source.Traits().Registry {
		return nil, s.checkInRegistry(ctx, source, track)
	}

	now, err := s.Snapshot(ctx, source, track)
	if err != nil {
		return nil, err
	}

	if source.IsSite() { // a skill's name is its place, so it cannot move
		if len(now.named(source.Dir)) == 0 {
			return &Departure{}, nil
		}
		return nil, nil
	}

	_, err = s.Release(ctx, source, track, "")
	if !fault.Is(err, fault.NoSkill) {
		return nil, err
	}

	departure := &Departure{}
	var candidates []origin.Source
	for _, found := range now.named(s.ownName(ctx, source, pin, folder)) {
		place := source.At(found.Dir)
		departure.Namesakes = append(departure.Namesakes, found.Dir)
		if found.Err == nil && !taken(place) && !s.overlapsProject(place) && s.Linked(place) == "" {
			candidates = append(candidates, place)
		}
	}

	// A copy that was there all along counts only if nothing has newly arrived.
	arrived, copies := s.splitByHistory(ctx, candidates, pin)
	if len(arrived) == 0 {
		arrived = copies
	}
	if len(arrived) == 1 {
		return &Departure{To: &arrived[0]}, nil
	}
	return departure, nil
}

// Vanished reports whether err says that a whole source is not there. It may be
// deleted, or only hidden from this user.
func Vanished(err error) bool {
	if answer, ok := errors.AsType[*httpx.StatusError](err); ok {
		return answer.Status == http.StatusNotFound || answer.Status == http.StatusGone
	}
	return fault.Is(err, fault.NotFound)
}

func (s *Sources) checkInRegistry(ctx context.Context, source origin.Source, track origin.Track) error {
	offers, err := s.Offers(ctx, source, track)
	if err == nil && len(offers) == 0 && len(s.Yanked(source)) == 0 {
		return fault.New(fault.NotFound, "%s is no longer in its registry", source)
	}
	return err
}

// ownName is the name that a locked skill goes by in its tree, which the
// project may have replaced with another.
func (s *Sources) ownName(ctx context.Context, source origin.Source, pin origin.Pin, folder string) string {
	if source.Dir != "" {
		folder = source.Base()
	}

	bundle, err := s.Fetch(ctx, source, "", pin, folder)
	if err != nil { // only git can give an old version that the cache lacks
		return folder
	}
	return cmp.Or(bundle.Folder, folder)
}

// splitByHistory sorts out the places that had no skill at the locked commit, and
// those that had a copy of the locked one. Any other holds a different skill, such
// as another plugin's. With no history, all places count as new.
func (s *Sources) splitByHistory(ctx context.Context, places []origin.Source, pin origin.Pin) (arrived, copies []origin.Source) {
	if pin.Commit == "" || len(places) == 0 {
		return places, nil
	}

	before, err := s.Snapshot(ctx, places[0], origin.Track{Ref: pin.Commit})
	if err != nil { // the commit may have been rewritten away
		return places, nil
	}

	for _, place := range places {
		bundle, err := before.Load(place.Dir)
		switch {
		case fault.Is(err, fault.NoSkill):
			arrived = append(arrived, place)
		case err == nil && bundle.Hash() == pin.Hash:
			copies = append(copies, place)
		}
	}
	return arrived, copies
}

// named lists the snapshot's skills with a name.
func (s *Snapshot) named(name string) []skill.Found {
	s.Skills()
	return slices.Clone(s.byName[name])
}
