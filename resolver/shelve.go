package resolver

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// Shelve takes the skills that match the globs out of every agent's listing.
// It refuses an edited or hand-made one, since git ignores shelved skills.
func (p *Project) Shelve(ctx context.Context, globs []string, opts ChangeOptions) (*Report, error) {
	return p.changeShelved(ctx, globs, true, opts)
}

// Unshelve lists the skills that match the globs again, within the budget.
func (p *Project) Unshelve(ctx context.Context, globs []string, opts ChangeOptions) (*Report, error) {
	return p.changeShelved(ctx, globs, false, opts)
}

func (p *Project) changeShelved(ctx context.Context, globs []string, on bool, opts ChangeOptions) (*Report, error) {
	s, err := p.begin(ctx, opts.access())
	if err != nil {
		return nil, err
	}
	defer s.close()

	return s.setShelved(ctx, globs, on, opts)
}

func (s *session) setShelved(ctx context.Context, globs []string, on bool, opts ChangeOptions) (*Report, error) {
	named, err := matchSkills(s, globs)
	if err != nil {
		return nil, err
	}

	for _, name := range globs {
		if _, isSet := s.manifest.Sets[name]; isSet {
			s.shelveSet(name, on)
			maps.Copy(named, s.withMembers(setOf([]string{name})))
			delete(named, name)
		}
	}

	for name := range named {
		if entry, isRoot := s.manifest.Skills[name]; entry.FromSet {
			s.shelveMember(name, on)
		} else if isRoot {
			entry.Shelved = on
			s.manifest.Skills[name] = entry
		}
	}

	solved, err := s.resolve(ctx, graph.Request{})
	if err != nil {
		return nil, err
	}

	c := &change{ChangeOptions: opts, Result: solved, op: opUnshelve, named: named}
	if on {
		c.op = opShelve
	}

	shelved, dependants := graph.Shelved(s.manifest.Skills, c.Lock), dependantsIn(c.Lock)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		by := slices.DeleteFunc(dependants[name], func(other string) bool { return shelved[other] == on })
		switch {
		case shelved[name] == on:
		case on:
			c.notes = append(c.notes, name+" stays listed, being required by "+text.Some(by, 10))
		default:
			c.notes = append(c.notes, name+" stays shelved, being only a dependency; unshelve "+text.Some(by, 10))
		}
	}

	for name, is := range shelved { // dependencies move too, and their edits count as much
		if is && !s.shelved[name] {
			named[name] = true
		}
	}
	return apply(ctx, s, c)
}

// matchSkills returns the skills that the globs match. Each glob must match one.
func matchSkills(s *session, globs []string) (map[string]bool, error) {
	names, named := slices.AppendSeq(s.locked.Names(), maps.Keys(s.manifest.Skills)), map[string]bool{}
	for _, glob := range globs {
		_, found := s.manifest.Sets[glob]
		for _, name := range names {
			matches, err := path.Match(glob, name)
			if err != nil {
				return nil, fault.Usage("%s: %w", glob, err)
			}
			if matches {
				named[name], found = true, true
			}
		}

		if found {
			continue
		}

		home := s.layout.Home(glob, false)
		if manifest.CheckName(glob) == nil && fsx.Exists(home) {
			return nil, fault.New(fault.HandMade, "%s is hand-made, and git ignores shelved skills", glob).
				WithHint("move %s to skills/%s, then run: shelf add ./skills/%s --shelved", s.layout.Rel(home), glob, glob)
		}
		return nil, s.needLocked(glob)
	}

	return named, nil
}
