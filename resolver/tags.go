package resolver

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// A Tag is the git tag that a range of versions leads to. For a repository's
// newest tag, it also says how the default branch differs.
type Tag struct {
	Source string `json:"source"` // the repository
	Name   string `json:"name"`

	New     []string `json:"new,omitempty"`     // skills that only the default branch has
	Changed []string `json:"changed,omitempty"` // the project's skills that have other content there
	Deleted []string `json:"deleted,omitempty"` // the project's skills that are not there
	Error   string   `json:"error,omitempty"`   // why the default branch could not be read
}

// followedTags describes the tags that the named skills follow, each once.
// A source that cannot be reached is left for the caller to report.
func (s *session) followedTags(ctx context.Context, locked lock.Lock, names []string) []Tag {
	type key struct{ repository, tag string }
	type followed struct {
		source.Tag
		track  origin.Track
		skills []string
	}

	ranges := applicableRanges(s.manifest, locked)
	byTag := map[key]*followed{}
	for _, name := range slices.Sorted(slices.Values(names)) {
		entry := locked[name]
		track := trackOf(entry, ranges[name])
		tag, ok, err := s.from.TagFor(ctx, entry.Source, track)
		if err != nil || !ok {
			continue
		}

		k := key{s.from.ID(entry.Tree()), tag.Name}
		if byTag[k] == nil {
			byTag[k] = &followed{Tag: tag, track: track}
		}
		byTag[k].skills = append(byTag[k].skills, name)
	}

	var group errgroup.Group
	group.SetLimit(source.Parallel)
	tags := make([]Tag, 0, len(byTag))
	for _, f := range byTag {
		tags = append(tags, Tag{Source: locked[f.skills[0]].Tree().String(), Name: f.Name})
		if !f.MayLag {
			continue
		}

		tag := &tags[len(tags)-1]
		group.Go(func() error {
			if err := s.compareDefaultBranch(ctx, locked, f.skills, f.track, tag); err != nil {
				tag.Error = err.Error()
			}
			return nil
		})
	}

	_ = group.Wait() // each error is kept with its tag
	slices.SortFunc(tags, func(a, b Tag) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Name, b.Name)) })
	return tags
}

// compareDefaultBranch fills in tag, for skills of one repository that follow it.
func (s *session) compareDefaultBranch(ctx context.Context, locked lock.Lock, skills []string, track origin.Track, tag *Tag) error {
	repository := locked[skills[0]].Tree()
	tagged, err := s.from.Snapshot(ctx, repository, track)
	if err != nil {
		return err
	}

	branch, err := s.from.Snapshot(ctx, repository, origin.Track{})
	if err != nil {
		return err
	}

	tag.New = slices.DeleteFunc(branch.NamesNotIn(tagged), func(name string) bool {
		return s.from.ID(locked[name].Tree()) == s.from.ID(repository) // the project has it from a branch
	})

	for _, name := range skills {
		release, err := s.from.Release(ctx, locked[name].Source, track, "")
		if err != nil { // the tag lacks it, which is reported with the skill
			continue
		}

		has, differs := branch.Compare(release.Folder, locked[name].Dir, release.Hash)
		if !has {
			tag.Deleted = append(tag.Deleted, name)
		} else if differs {
			tag.Changed = append(tag.Changed, name)
		}
	}
	return nil
}
