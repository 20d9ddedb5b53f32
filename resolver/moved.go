package resolver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// departures are the locked skills that are no longer where the lock has them, by name.
type departures struct {
	moved    map[string]origin.Source
	kept     map[string]string // why each stays as it is locked
	vanished []string          // those of kept whose whole source is not there
}

// solveUpdate solves for the newest versions of the skills in refresh. It follows
// those that moved in their source, and keeps those that are gone from it.
func solveUpdate(ctx context.Context, s *session, refresh map[string]bool) (c *change, vanished []string, err error) {
	if _, err := s.restrict(); err != nil {
		return nil, nil, err
	}

	s.opts.Progress("Resolving", 0, 0)
	left, err := s.findDepartures(ctx, refresh)
	if err != nil {
		return nil, nil, err
	}

	request := graph.Request{Lock: maps.Clone(s.locked), Refresh: maps.Clone(refresh), Keep: map[string]bool{}, Newest: true}
	for name, to := range left.moved {
		s.relocate(request.Lock, name, to)
		request.Refresh[name] = true
	}

	for name := range left.kept {
		delete(request.Refresh, name)
		request.Keep[name] = true
	}

	solved, err := s.resolve(ctx, request)
	if err != nil {
		return nil, nil, err
	}

	c = &change{Result: solved, op: opUpdate}
	for _, name := range solved.Lock.Names() {
		to, moved := left.moved[name]
		switch {
		case left.kept[name] != "":
			c.notes = append(c.notes, fmt.Sprintf("%s is kept at %s: %s", name, label(s.locked[name]), left.kept[name]))
		case moved && solved.Fresh[name] == nil: // it is held back at a version from before the move
			s.relocate(solved.Lock, name, s.locked[name].Source)
		case moved:
			c.notes = append(c.notes, fmt.Sprintf("%s moved from %s to %s in %s, and is followed there", name, spellDir(s.locked[name].Dir), spellDir(to.Dir), to.Tree()))
		}
	}

	return c, left.vanished, nil
}

// relocate gives a skill another place in its tree, in locked and in the manifest.
func (s *session) relocate(locked lock.Lock, name string, to origin.Source) {
	entry := locked[name]
	entry.Source = to
	locked[name] = entry

	if root, ok := s.manifest.Skills[name]; ok {
		root.Source = to
		s.manifest.Skills[name] = root
	}
}

// findDepartures asks the sources of the skills in refresh, and of the siblings
// that they require. The answers are remembered, so solving does not ask again.
func (s *session) findDepartures(ctx context.Context, refresh map[string]bool) (departures, error) {
	left := departures{moved: map[string]origin.Source{}, kept: map[string]string{}}
	roots, err := s.roots()
	if err != nil {
		return left, err
	}

	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(source.Parallel)

	ranges, taken := applicableRanges(s.manifest, s.locked), s.lockedSources()
	tracks := map[string]origin.Track{}
	for name := range s.withSiblings(refresh) {
		entry := s.locked[name]
		track := trackOf(entry, ranges[name])
		root, isRoot := roots[name]
		if isRoot {
			track = root.Track
		}

		rewritten := isRoot && (s.from.ID(root.Source) != s.from.ID(entry.Source) || root.Ref != entry.Ref)
		unneeded := ranges[name] == nil
		if entry.Hash == "" || rewritten || unneeded {
			continue
		}

		tracks[name] = track
		group.Go(func() error {
			departure, err := s.from.Departure(ctx, entry.Source, track, entry.Pin, name, taken)

			mu.Lock()
			defer mu.Unlock()
			switch {
			case source.Vanished(err):
				left.kept[name] = err.Error()
				left.vanished = append(left.vanished, name)
			case departure == nil: // any other error is for the solver to report
			case departure.To != nil && root.FromSet:
				left.kept[name] = "it has moved, and is followed when its set is: shelf update " + strings.Join(s.setsBringing(name), " ")
			case departure.To != nil:
				left.moved[name] = *departure.To
			default:
				left.kept[name] = sayGone(name, entry, departure)
			}
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return left, err
	}

	if len(left.vanished) >= len(s.withSiblings(refresh)) { // nothing can update, so let it fail
		return departures{}, nil
	}

	slices.Sort(left.vanished)
	s.keepContested(left)
	s.keepDependants(ctx, left, tracks)
	return left, nil
}

// withSiblings adds to names the skills that they require from their own trees.
func (s *session) withSiblings(names map[string]bool) map[string]bool {
	all := maps.Clone(names)
	for queue := slices.Collect(maps.Keys(names)); len(queue) > 0; queue = queue[1:] {
		entry := s.locked[queue[0]]
		for _, r := range entry.Requires {
			inTree := r.Reference == "" && !entry.Traits().Registry
			if inTree && !all[r.Folder] {
				all[r.Folder] = true
				queue = append(queue, r.Folder)
			}
		}
	}
	return all
}

// keepContested keeps the skills that would move to one and the same place.
func (s *session) keepContested(left departures) {
	movers := map[string][]string{}
	for name, to := range left.moved {
		id := s.from.ID(to)
		movers[id] = append(movers[id], name)
	}

	for _, names := range movers {
		if len(names) == 1 {
			continue
		}

		for _, name := range names {
			left.kept[name] = sayGone(name, s.locked[name], &source.Departure{Namesakes: []string{spellDir(left.moved[name].Dir)}})
			delete(left.moved, name)
		}
	}
}

// keepDependants keeps each skill whose new version still requires a sibling that is gone.
func (s *session) keepDependants(ctx context.Context, left departures, tracks map[string]origin.Track) {
	gone := maps.Clone(left.kept)
	for name, track := range tracks {
		entry := s.locked[name]
		if gone[name] != "" || entry.Traits().Registry {
			continue
		}

		from, moved := left.moved[name]
		if !moved {
			from = entry.Source
		}

		for _, r := range entry.Requires {
			if r.Reference == "" && gone[r.Folder] != "" && s.stillRequires(ctx, from, track, r.Name) {
				left.kept[name] = "it requires " + r.Folder + ", which is gone from its place"
				delete(left.moved, name)
			}
		}
	}
}

func (s *session) stillRequires(ctx context.Context, from origin.Source, track origin.Track, sibling string) bool {
	release, err := s.from.Release(ctx, from, track, "")
	if err != nil {
		return false
	}

	for _, r := range release.Requires {
		if r.Reference == "" && r.Name == sibling {
			return true
		}
	}
	return false
}

// lockedSources returns a test for whether the lock has a skill from a source.
func (s *session) lockedSources() func(origin.Source) bool {
	ids := map[string]bool{}
	for _, entry := range s.locked {
		ids[s.from.ID(entry.Source)] = true
	}
	return func(from origin.Source) bool { return ids[s.from.ID(from)] }
}

// sayGone explains a departure that cannot be followed, and what to do about it.
func sayGone(name string, entry lock.Entry, departure *source.Departure) string {
	remove := "shelf remove " + text.ShellWord(name)
	if len(departure.Namesakes) == 0 {
		return fmt.Sprintf("it was deleted from %s, or renamed\nto drop it: %s", entry.Source, remove)
	}

	return fmt.Sprintf("it is no longer in %s, and it is unclear whether a skill of its name is the same one: %s\nto take one, %s, and add it again with --skill FOLDER",
		entry.Source, text.Some(departure.Namesakes, 10), remove)
}

func spellDir(dir string) string {
	if dir == "" {
		return "the root"
	}
	return dir
}
