package resolver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A set is solved before any skill, and never reaches the solver or an agent's folder:
//
//	sets.go            picks each set's version
//	set_read.go        turns that version's shelf.toml into its entry in the lock
//	set_members.go     puts its members among the manifest's skills, in memory
//	set_exceptions.go  records what add, remove and shelve do to sets and members
//	set_report.go      says what happened to it

// resolveSets makes s.sets fit the manifest, and brings in their members. A set
// keeps its version if that fits, unless it is in refresh. If frozen, all must fit.
func (s *session) resolveSets(ctx context.Context, refresh map[string]bool, frozen bool) error {
	if len(s.manifest.Sets)+len(s.sets) == 0 {
		return nil
	}

	if _, err := s.restrict(); err != nil {
		return err
	}

	next := lock.Sets{}
	for _, name := range slices.Sorted(maps.Keys(s.manifest.Sets)) {
		asked, err := s.askedOfSet(name)
		if err != nil {
			return err
		}

		set := s.sets[name]
		switch {
		case s.from.Linked(asked.Source) != "": // it is being worked on, so it is always read afresh
			set, err = s.lockSet(ctx, name, asked, "")
		case s.setFits(set, asked) && !refresh[name]:
		case frozen:
			return graph.Stale("the set " + name + " is not locked at the source and version asked for")
		default:
			set, err = s.chooseSet(ctx, name, asked, refresh[name])
		}

		if err != nil {
			return fmt.Errorf("the set %s: %w", name, err)
		}
		next[name] = set
	}

	if frozen && !maps.EqualFunc(next, s.lockedSets, lock.Set.Equal) {
		return graph.Stale("its sets would change")
	}

	// The members are held to the rules of the versions that were just chosen.
	s.sets = next
	if _, err := s.restrict(); err != nil {
		return err
	}
	return s.bringMembers()
}

// askedOfSet is a set's entry in the manifest, with the registry that a bare name stands for.
func (s *session) askedOfSet(name string) (manifest.Entry, error) {
	asked := s.manifest.Sets[name].Entry
	if asked.Location != "" {
		return asked, nil
	}

	location, err := s.defaultRegistry(s.manifest)
	asked.Source = origin.InRegistry(location, name)

	// One user's default must not move what another locked.
	locked := s.lockedSets[name]
	if s.declaredRegistry() == "" && locked.Traits().Registry && locked.Base() == asked.Base() {
		asked.Source = locked.Source
	}
	return asked, err
}

// setFits reports whether a locked set is one that the manifest asks for.
func (s *session) setFits(set lock.Set, asked manifest.Entry) bool {
	if set.Hash == "" || s.from.ID(set.Source) != s.from.ID(asked.Source) {
		return false
	}
	return set.Ref == asked.Ref && origin.Matcher(asked.Range)(set.Version)
}

// chooseSet locks the newest version that fits. Unless refresh is set, it prefers
// a copy of the locked one, so that naming another registry moves nothing.
func (s *session) chooseSet(ctx context.Context, name string, asked manifest.Entry, refresh bool) (lock.Set, error) {
	offers, err := s.from.Offers(ctx, asked.Source, asked.Track)
	if err != nil {
		return lock.Set{}, err
	}

	old := s.sets[name]
	if !refresh && slices.Contains(offers, old.Version) && origin.Matcher(asked.Range)(old.Version) {
		copied, err := s.lockSet(ctx, name, asked, old.Version)
		if err != nil || copied.Hash == old.Hash {
			return copied, err
		}
	}

	if !asked.Traits().Registry {
		return s.lockSet(ctx, name, asked, "")
	}

	hasNewer := newerThan(old.Version, offers, []string{asked.Range}) != old.Version
	if s.setFits(old, asked) && !hasNewer && asked.Ref == "" && s.from.MirrorLags(ctx, asked.Source, old.Version) {
		return old, nil
	}

	release, err := s.newestRelease(ctx, origin.Typed{Source: asked.Source, Track: asked.Track})
	if fault.Is(err, fault.Yanked) && s.setFits(old, asked) { // as a skill's, it is the last resort
		return old, nil
	}
	if err != nil {
		return lock.Set{}, err
	}
	return s.lockSet(ctx, name, asked, release.Version)
}

// lockSet fetches and reads one version of a set. A tree has only one, which "" stands for.
func (s *session) lockSet(ctx context.Context, name string, asked manifest.Entry, version string) (lock.Set, error) {
	release, err := s.from.Release(ctx, asked.Source, asked.Track, version)
	if err != nil {
		return lock.Set{}, err
	}
	if !origin.Matcher(asked.Range)(release.Version) {
		return lock.Set{}, fault.New(fault.NoSolution, "%s is at %s, which does not match %s", asked.Source, cmp.Or(release.Version, "no version"), asked.Range).
			WithHint("change its range in %s", manifest.FileName)
	}

	entry := lock.Entry{Source: asked.Source, Pin: release.Pin, Ref: asked.Ref}
	if entry.Hash == "" { // editing a linked set's version must not make the lock stale
		entry.Version = ""
	}

	// A set that is not signed as it must be may not even name its members' sources.
	if err := s.trustPolicy().Enforce(ctx, lock.Lock{name: entry}); err != nil {
		return lock.Set{}, err
	}

	bundle, err := s.fetch(ctx, name, entry)
	if err != nil {
		return lock.Set{}, err
	}

	return s.readSet(bundle, entry, func(member string) (origin.Source, bool, error) {
		return s.from.Sibling(ctx, asked.Source, asked.Track, member)
	})
}

// isSet reports whether a picked source is a set. It leaves errors for the solver to report.
func (s *session) isSet(ctx context.Context, picked pick) bool {
	var release *source.Release
	var err error
	if picked.Traits().Registry {
		release, err = s.newestRelease(ctx, origin.Typed{Source: picked.Source, Track: picked.Track})
	} else {
		release, err = s.from.Release(ctx, picked.Source, picked.Track, "")
	}
	return err == nil && release.Set
}

// readSets reads the locked sets without waiting for the project.
func (p *Project) readSets() (lock.Sets, error) {
	file, err := p.readFile(lock.FileName)
	if err != nil {
		return nil, err
	}

	_, sets, err := lock.ParseWithSets(file.Data)
	return sets, err
}

// withSets adds sets to a lock's skills, for the checks that apply to both.
func withSets(skills lock.Lock, sets lock.Sets) lock.Lock {
	if len(sets) == 0 {
		return skills
	}

	all := sets.Entries()
	maps.Copy(all, skills)
	return all
}

// setLayers are the rules of those sets that m, the manifest of the project in root, asks for.
func setLayers(root string, m *manifest.Manifest, sets lock.Sets) []layer {
	var layers []layer
	for _, name := range sets.Names() {
		if _, isAsked := m.Sets[name]; !isAsked {
			continue
		}

		set := sets[name]
		layers = append(layers, layer{
			from: "the set " + name, set: set.Source, base: root,
			allow: set.Allow, trust: set.Trust, budget: set.Budget,
		})
	}
	return layers
}
