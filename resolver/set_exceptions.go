package resolver

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// addSets writes the sets among picks into the manifest, and takes back the members
// among them that were removed. It returns the other picks, and the skills that it named.
func (s *session) addSets(ctx context.Context, picks []pick, opts AddOptions) (rest []pick, named map[string]bool, err error) {
	workers := 1
	for _, picked := range picks {
		workers = max(workers, source.ParallelFor(picked.Source))
	}

	areSets := make([]bool, len(picks))
	var group errgroup.Group
	group.SetLimit(workers)
	for i, picked := range picks {
		group.Go(func() error {
			areSets[i] = s.isSet(ctx, picked)
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return nil, nil, err
	}

	named = map[string]bool{}
	for i, picked := range picks {
		name := cmp.Or(opts.As, picked.name)
		_, isSetName := s.manifest.Sets[name]
		switch {
		case areSets[i]:
			if name, err = s.addSet(picked, opts); err != nil {
				return nil, nil, err
			}
			named[name] = true
		case isSetName:
			return nil, nil, fault.New(fault.NameTaken, "%s is the name of one of this project's sets", name).WithHint("add the skill with --as NAME")
		case s.takeBack(picked, opts):
			named[name] = true
		default:
			rest = append(rest, picked)
		}
	}

	return rest, named, nil
}

// addSet writes one set into the manifest, and returns its name there.
func (s *session) addSet(picked pick, opts AddOptions) (string, error) {
	before := ""
	for name := range s.manifest.Sets {
		asked, err := s.askedOfSet(name)
		if err != nil {
			return "", err
		}
		if s.from.ID(asked.Source) == s.from.ID(picked.Source) {
			before = name
		}
	}

	name := cmp.Or(opts.As, before, picked.name)
	if err := manifest.CheckName(name); err != nil {
		return "", fault.New(fault.BadName, "%s: %w", picked.Source, err).WithHint("add it under another name, with --as NAME")
	}

	_, isSkill := s.manifest.Skills[name]
	_, isSet := s.manifest.Sets[name]
	if isSkill || (isSet && name != before) {
		return "", fault.New(fault.NameTaken, "this project has another %s than %s", name, picked.Source).
			WithHint("add the set with --as NAME, or first run: shelf remove %s", text.ShellWord(name))
	}

	entry := s.manifest.Sets[before]
	entry.Source = picked.Source
	entry.Track = cmp.Or(picked.Track, entry.Track)
	entry.Memory = opts.Memory || (entry.Memory && !opts.NoMemory)
	if s.manifest.Registry != "" && entry.Source == origin.InRegistry(s.manifest.Registry, name) {
		entry.Location = ""
	}

	delete(s.manifest.Sets, before)
	s.manifest.Sets[name] = entry
	if opts.Shelved || opts.Listed {
		s.shelveSet(name, opts.Shelved)
	}
	return name, nil
}

// pinSets gives each named set that follows any version the range of the one that it got.
func (s *session) pinSets(named map[string]bool) {
	for name, entry := range s.manifest.Sets {
		version := s.sets[name].Version
		unpinned := entry.Traits().Registry && entry.Track == (origin.Track{})
		if named[name] && unpinned && origin.Matcher("^"+version)(version) {
			entry.Range = "^" + version
			s.manifest.Sets[name] = entry
		}
	}
}

// takeBack reports whether a pick asks for nothing but a set's member as it is.
// If so, it undoes the member's removal, and the project needs no entry of its own.
func (s *session) takeBack(picked pick, opts AddOptions) bool {
	name := picked.name
	entry, isRoot := s.manifest.Skills[name]
	isOwn := isRoot && !entry.FromSet
	asksForMore := picked.Track != (origin.Track{}) || opts.As != "" || opts.Memory || opts.NoMemory
	if isOwn || asksForMore {
		return false
	}

	sets := s.setsWith(name)
	differs := func(setName string) bool {
		return s.from.ID(s.sets[setName].Members[name].Source) != s.from.ID(picked.Source)
	}
	if len(sets) == 0 || slices.ContainsFunc(sets, differs) {
		return false
	}

	for _, setName := range sets {
		set := s.manifest.Sets[setName]
		set.Without = listing(set.Without, name, false)
		s.manifest.Sets[setName] = set
	}

	if opts.Shelved || opts.Listed {
		s.shelveMember(name, opts.Shelved)
	}
	return true
}

// removeFromManifest takes out sets and skills, and records the removal of members.
// It returns notes for the user.
func (s *session) removeFromManifest(names []string) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(setOf(names))) {
		entry, isRoot := s.manifest.Skills[name]
		sets := s.setsBringing(name)
		delete(s.manifest.Skills, name)
		delete(s.manifest.Sets, name)

		if isRoot && !entry.FromSet && len(sets) > 0 {
			notes = append(notes, name+" is back to what the set "+text.Some(sets, 3)+" asks for; remove it again to leave it out")
			continue
		}

		for _, setName := range sets {
			set := s.manifest.Sets[setName]
			set.Without = listing(set.Without, name, true)
			set.Shelve, set.Unshelve = listing(set.Shelve, name, false), listing(set.Unshelve, name, false)
			s.manifest.Sets[setName] = set
		}
	}
	return notes
}

// shelveSet shelves all of a set's members, or stops doing so.
func (s *session) shelveSet(name string, on bool) {
	set := s.manifest.Sets[name]
	set.Shelved, set.Shelve = on, nil
	if on {
		set.Unshelve = nil
	}
	s.manifest.Sets[name] = set
}

// shelveMember records an exception with each set that would place a member otherwise.
func (s *session) shelveMember(name string, on bool) {
	for _, setName := range s.setsBringing(name) {
		set := s.manifest.Sets[setName]
		byDefault := set.Shelved || s.sets[setName].Members[name].Shelved
		set.Shelve = listing(set.Shelve, name, on && !byDefault)
		set.Unshelve = listing(set.Unshelve, name, !on && byDefault)
		s.manifest.Sets[setName] = set
	}
}

// listing returns a copy of names that has name, or lacks it.
func listing(names []string, name string, has bool) []string {
	if slices.Contains(names, name) == has {
		return names
	}
	if has {
		return slices.Sorted(slices.Values(append(slices.Clone(names), name)))
	}
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
}

// exception tells how the project departs from a set for one member, as [Link.Exception] does.
func (s *session) exception(setName, name string) string {
	asked, member := s.manifest.Sets[setName], s.sets[setName].Members[name]
	shelved := asked.Shelves(name, member)
	switch {
	case slices.Contains(asked.Without, name):
		return "removed"
	case !s.manifest.Skills[name].FromSet:
		return "replaced"
	case shelved == member.Shelved:
		return ""
	case shelved:
		return "shelved"
	}
	return "unshelved"
}
