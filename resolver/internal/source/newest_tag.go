package source

import (
	"context"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source/git"
)

// A Tag is the version tag that a range leads to.
type Tag struct {
	Name   string // as the repository spells it
	Commit string
	// MayLag is set if it is the newest stable tag and a branch is elsewhere, so
	// that the default branch may have work that no release has.
	MayLag bool
}

// TagFor returns the tag that a track's range leads to now. ok is false if it follows no tags.
func (s *Sources) TagFor(ctx context.Context, source origin.Source, track origin.Track) (tag Tag, ok bool, err error) {
	if !source.Traits().VersionTags || track.Range == "" || track.Ref != "" {
		return tag, false, nil
	}

	ref, version, err := s.resolveTrack(ctx, source, track)
	if err != nil || version == "" {
		return tag, false, err
	}

	refs, err := s.gitRefs(ctx, source)
	if err != nil {
		return tag, false, err
	}

	versions := versionsOf(versionTags(refs))
	newer := versions[:slices.Index(versions, version)]
	superseded := slices.ContainsFunc(newer, func(v string) bool { return !origin.Prerelease(v) })
	branchElsewhere := slices.ContainsFunc(refs, func(other git.Ref) bool {
		return strings.HasPrefix(other.Name, branchPrefix) && other.ID != ref.ID
	})

	return Tag{Name: strings.TrimPrefix(ref.Name, tagPrefix), Commit: ref.ID, MayLag: branchElsewhere && !superseded}, true, nil
}

// NamesNotIn lists the skills of s that other has none of the name of. It leaves
// out those that are nested or cannot be read.
func (s *Snapshot) NamesNotIn(other *Snapshot) []string {
	var names []string
	for _, found := range s.Skills() {
		usable := found.Err == nil && !found.Nested && found.DuplicateOf == ""
		if usable && len(other.named(found.Folder)) == 0 {
			names = append(names, found.Folder)
		}
	}

	slices.Sort(names)
	return names
}

// Compare tells whether s has the skill that is called name in dir, wherever it
// may have moved, and whether its content differs from hash.
func (s *Snapshot) Compare(name, dir, hash string) (has, differs bool) {
	bundle, err := s.Load(dir)
	if err != nil {
		found, ok := s.nearest(name, dir)
		if !ok {
			return false, false
		}
		bundle, err = s.Load(found.Dir)
	}
	return true, err != nil || bundle.Hash() != hash
}
