package resolver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/edits"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// A Diff is how one copy of a skill, or another version of it, differs from the locked one.
type Diff struct {
	Name    string     `json:"name"`
	Source  string     `json:"source"`
	Path    string     `json:"path"`           // its folder, from the project's root
	From    string     `json:"from,omitempty"` // empty for edits of a version that is no longer locked
	To      string     `json:"to,omitempty"`   // empty for local edits
	Files   []FileDiff `json:"files"`
	LeftOut []string   `json:"left_out,omitempty"` // added links and repositories, which are in no patch

	Gained []skill.Capability `json:"gained,omitempty"` // what it can do that the locked one cannot

	Repository string `json:"repository,omitempty"` // for local edits: the one that the skill was published from
}

// A FileDiff is the change to one file.
type FileDiff struct {
	Path   string `json:"path"`   // from the skill's folder
	Status string `json:"status"` // added, deleted or modified
	Binary bool   `json:"binary"`
	Patch  string `json:"patch"` // for git apply, in the project's root
}

// DiffOptions are those of [Project.Diff].
type DiffOptions struct {
	To      string // a range, "latest" or a ref, for each name that has none of its own
	Offline bool
}

// Diff compares skills, or all if none is named, with the lock. NAME stands for
// its local edits; NAME@RANGE, NAME@latest and NAME#REF for another version.
// Skills with no difference are left out. It changes nothing in the project.
func (p *Project) Diff(ctx context.Context, names []string, opts DiffOptions) ([]Diff, error) {
	s, err := p.begin(ctx, access{readOnly: true, offline: opts.Offline})
	if err != nil {
		return nil, err
	}
	defer s.close()

	if err := s.needManifest(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = slices.DeleteFunc(s.locked.Names(), func(name string) bool { return opts.To != "" && s.locked[name].Hash == "" })
	}

	var outcomes map[string]install.Outcome
	diffs := []Diff{}
	for _, spelled := range names {
		name, to := spelled, opts.To
		_, isName := s.locked[spelled]
		if !isName && strings.ContainsAny(spelled, "@#") {
			at := strings.IndexAny(spelled, "@#")
			name, to = spelled[:at], spelled[at:]
		}

		if _, isSet := s.sets[name]; isSet {
			return nil, fault.Usage("%s is a set, which has no files in the project", name).
				WithHint("see what its next version would change with: shelf update %s --dry-run", name)
		}
		if _, ok := s.locked[name]; !ok {
			return nil, cmp.Or(s.needLocked(name), error(fault.New(fault.NotFound, "%s is not locked yet", name).WithHint("run: shelf install")))
		}

		if to != "" {
			diff, err := s.diffVersions(ctx, name, to)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}

			diffs = append(diffs, diff)
			continue
		}

		if outcomes == nil {
			if outcomes, err = s.look(ctx, &change{Result: &graph.Result{Lock: s.locked}}); err != nil {
				return nil, err
			}
		}

		for _, edited := range outcomes[name].EditedCopies {
			diff, err := s.diffEdits(ctx, name, edited)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}

			if entry := s.locked[name]; entry.Traits().Registry {
				diff.Repository = s.lockedProvenance(ctx, entry).Source
			}
			diffs = append(diffs, diff)
		}
	}

	return slices.DeleteFunc(diffs, func(d Diff) bool { return len(d.Files)+len(d.LeftOut) == 0 }), nil
}

// diffEdits starts from the version that was edited, which after a pull may not be the locked one.
func (s *session) diffEdits(ctx context.Context, name string, edited install.EditedCopy) (Diff, error) {
	entry := s.locked[name]
	listing, err := edits.List(edited.Path)
	if err != nil {
		return Diff{}, err
	}

	files, err := listing.Read()
	if err != nil {
		return Diff{}, err
	}

	diff := Diff{Name: name, Source: entry.Source.String(), Path: s.layout.Rel(edited.Path), LeftOut: listing.Extras}
	base := s.from.Cache.Get(edited.Base, name)
	if base == nil || edited.Base == entry.Hash {
		diff.From = label(entry)
	}

	if base == nil {
		if base, err = s.fetch(ctx, name, entry); err != nil {
			return diff, err
		}
	}

	diff.Files = diffFiles(diff.Path, base.Files, edits.Unconverted(base.Files, files))
	diff.Gained = skill.Gained(base.Capabilities(), capabilitiesOf(name, files))
	return diff, nil
}

func (s *session) diffVersions(ctx context.Context, name, to string) (Diff, error) {
	entry := s.locked[name]
	diff := Diff{Name: name, Source: entry.Source.String(), Path: s.layout.Rel(s.layout.Home(name, s.shelved[name]))}
	if entry.Hash == "" {
		return diff, fault.New(fault.Linked, "it is linked from %s, so the lock holds no version to compare", entry.Source).WithHint("see its changes with git diff")
	}

	other, err := s.otherVersion(ctx, name, to)
	if err != nil {
		return diff, err
	}

	before, err := s.fetch(ctx, name, entry)
	if err != nil {
		return diff, err
	}

	after, err := s.fetch(ctx, name, other)
	if err != nil {
		return diff, err
	}

	diff.From, diff.To = labels(entry, other)
	diff.Files = diffFiles(diff.Path, before.Files, after.Files)
	diff.Gained = skill.Gained(before.Capabilities(), after.Capabilities())
	return diff, nil
}

// otherVersion returns the entry that a locked skill would have at another version.
func (s *session) otherVersion(ctx context.Context, name, to string) (lock.Entry, error) {
	entry := s.locked[name]
	track, err := trackTo(entry, s.manifest.Skills[name].Range != "", to)
	if err != nil {
		return entry, fault.Usage("%w", err)
	}

	offers, err := s.from.Offers(ctx, entry.Source, track)
	if err != nil {
		return entry, err
	}

	matches := origin.Matcher(track.Range)
	i := slices.IndexFunc(offers, func(version string) bool {
		unaskedPrerelease := track.Range == "" && len(offers) > 1 && origin.Prerelease(version)
		return matches(version) && !unaskedPrerelease
	})
	if i < 0 {
		return entry, fault.New(fault.NotFound, "no version matches %s", strings.TrimPrefix(to, "@")).
			WithHint("%s has %s", entry.Source, cmp.Or(text.Some(offers, 10), "no versions"))
	}

	release, err := s.from.Release(ctx, entry.Source, track, offers[i])
	if err != nil {
		return entry, err
	}

	other := entry
	other.Pin, other.Ref = release.Pin, track.Ref
	return other, nil
}

// trackTo reads @RANGE, @latest or #REF. Without @ or #, it is a range if it parses as one, and else a ref.
func trackTo(entry lock.Entry, ranged bool, to string) (origin.Track, error) {
	track := origin.Track{Range: strings.TrimPrefix(to, "@")}
	isRef := to[0] == '#'
	if !isRef && to[0] != '@' {
		isRef = track.Check() != nil
	}

	switch {
	case track.Range == "latest":
		return latestTrack(entry, ranged), nil
	case isRef:
		track = origin.Track{Ref: strings.TrimPrefix(to, "#")}
		if !entry.Traits().Refs {
			return track, fmt.Errorf("%s has no branches or tags", entry.Source)
		}
	}
	return track, track.Check()
}

// latestTrack leads to the newest release, or for a git branch or commit to a branch's tip.
func latestTrack(entry lock.Entry, ranged bool) origin.Track {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(entry.Ref, "v"))
	atVersionTag := err == nil

	switch {
	case !entry.Traits().VersionTags:
		return origin.Track{}
	case ranged || atVersionTag:
		return origin.Track{Range: "*"}
	case strings.HasPrefix(entry.Commit, entry.Ref):
		return origin.Track{}
	}
	return origin.Track{Ref: entry.Ref}
}

func diffFiles(dir string, before, after []skill.File) []FileDiff {
	old, now := edits.ByPath(before), edits.ByPath(after)
	paths := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(paths)
	diffs := []FileDiff{}
	for _, path := range slices.Compact(paths) {
		diff, a, b := FileDiff{Path: path, Status: "modified"}, old[path], now[path]
		switch {
		case a == nil:
			diff.Status = "added"
		case b == nil:
			diff.Status = "deleted"
		case a.Exec == b.Exec && bytes.Equal(a.Data, b.Data):
			continue
		}

		var sides [2]*linediff.File
		for i, file := range []*skill.File{a, b} {
			if file != nil {
				sides[i], diff.Binary = &linediff.File{Exec: file.Exec, Data: file.Data}, diff.Binary || !linediff.IsText(file.Data)
			}
		}

		diff.Patch = linediff.Patch(dir+"/"+path, sides[0], sides[1])
		diffs = append(diffs, diff)
	}

	return diffs
}
