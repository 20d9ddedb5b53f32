package resolver

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A siblingFinder tells where the skill is that a set names by a bare name.
type siblingFinder func(name string) (sibling origin.Source, found bool, err error)

// readSet completes a set's entry with what its files say.
func (s *session) readSet(bundle *skill.Bundle, entry lock.Entry, findSibling siblingFinder) (lock.Set, error) {
	if !bundle.IsSet() {
		return lock.Set{}, fault.New(fault.BadManifest, "%s is a skill, not a set", entry.Source).
			WithHint("move its line in %s from [sets] to [skills]", manifest.FileName)
	}

	m, problems := checkSet(bundle)
	for _, problem := range problems {
		if problem.Blocking {
			return lock.Set{}, fault.New(fault.BadManifest, "%s", problem.String()).WithHint("the set's author has to correct that")
		}
	}

	set := lock.Set{Entry: entry, Members: map[string]manifest.Entry{}, Allow: m.Allow, Trust: m.Trust, Budget: m.Budget}
	for _, name := range slices.Sorted(maps.Keys(m.Skills)) {
		member, err := locateMember(entry.Source, name, m.Skills[name], findSibling)
		if err != nil {
			return lock.Set{}, err
		}
		set.Members[name] = member
	}
	return set, nil
}

// locateMember gives a member its source as the project sees it.
func locateMember(set origin.Source, name string, member manifest.Entry, findSibling siblingFinder) (manifest.Entry, error) {
	switch {
	case member.Location == "":
		sibling, found, err := findSibling(name)
		if err != nil {
			return member, err
		}
		if !found {
			return member, fault.New(fault.NotFound, "it names %s, and there is no such skill beside %s", name, set).
				WithHint("a bare name in a set is a skill in the same registry or repository; give any other its source")
		}

		member.Source = sibling
		if sibling.Traits().VersionTags { // the tags are those of the whole tree, and it follows the set's
			member.Range = ""
		}

	case origin.IsPath(member.Location) && set.IsFolder():
		if strings.HasPrefix(member.Location, ".") {
			member.Location = origin.CleanPath(path.Join(set.Location, set.Dir, member.Location))
		}

	case onThisMachine(member.Source):
		bothLocalURLs := onThisMachine(set) && !origin.IsPath(member.Location)
		if !bothLocalURLs {
			return member, fault.New(fault.ForeignHost, "it takes %s from %s, which would be read from your disk", name, member.Source).
				WithHint("ask the set's publisher for a new version")
		}
	}

	return member, nil
}

// checkSetsAsLocked fails if the lock says other than a set's own files, as it
// would after an edit by hand. Unless mayFetch is set, it reads only the cache.
func checkSetsAsLocked(ctx context.Context, s *session, mayFetch bool) error {
	for _, name := range s.sets.Names() {
		locked := s.sets[name]
		bundle := s.from.Cache.Get(locked.Hash, name)
		if bundle == nil && (!mayFetch || s.from.Offline || locked.Hash == "") {
			continue
		}

		var err error
		if bundle == nil {
			if bundle, err = s.fetch(ctx, name, locked.Entry); err != nil {
				return fmt.Errorf("the set %s: %w", name, err)
			}
		}

		actual, err := s.readSet(bundle, locked.Entry, func(member string) (origin.Source, bool, error) {
			if locked.Traits().Registry {
				return origin.InRegistry(locked.Namespace(), member), true, nil
			}

			// Finding it in a tree would need the tree.
			sibling, found := locked.Members[member]
			return sibling.Source, found, nil
		})
		if err != nil || !actual.Equal(locked) {
			return fault.Check(fault.FalseClaim, "%s gives the set %s other members or rules than the set has", lock.FileName, name).
				WithHint("lock it afresh: shelf update %s", text.ShellWord(name))
		}
	}
	return nil
}
