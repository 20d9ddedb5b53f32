package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"
	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Outdated is a skill whose source has something newer, or that is deprecated or could not be checked.
type Outdated struct {
	Name    string `json:"name"`
	Source  string `json:"source"`
	Current string `json:"current"`
	Wanted  string `json:"wanted,omitempty"` // the newest in every range that applies to it
	Latest  string `json:"latest,omitempty"` // the newest of all
	Yanked  string `json:"yanked,omitempty"` // why the current version was yanked
	Error   string `json:"error,omitempty"`  // why it could not be checked

	Recalled bool `json:"recalled,omitempty"` // the yank was a recall, so an install refuses the version

	MovedTo string `json:"moved_to,omitempty"` // its new place in its source, which an update follows
	Gone    string `json:"gone,omitempty"`     // why an update can only keep it as it is

	Deprecation registry.Deprecation `json:"deprecation,omitzero"`
	Changelog   *Changelog           `json:"changelog,omitempty"` // a pointer, so that rows can be compared with ==
}

// Upstream is what the sources of a project's skills have now.
type Upstream struct {
	Skills []Outdated `json:"skills"`         // as from [Project.Outdated]
	Tags   []Tag      `json:"tags,omitempty"` // the git tags that the skills follow
}

// Outdated asks each locked skill's source for something newer, and changes
// nothing. The result is sorted by name, and leaves out what is up to date.
func (p *Project) Outdated(ctx context.Context) ([]Outdated, error) {
	upstream, err := p.Upstream(ctx)
	if err != nil {
		return nil, err
	}
	return upstream.Skills, nil
}

// Upstream is [Project.Outdated], with what default branches have beyond the tags that skills follow.
func (p *Project) Upstream(ctx context.Context) (*Upstream, error) {
	s, err := p.begin(ctx, access{readOnly: true})
	if err != nil {
		return nil, err
	}

	s.unlock() // the rest needs only what was read
	defer s.from.Close()
	if err := s.needManifest(); err != nil {
		return nil, err
	}

	locked := withSets(s.locked, s.sets)
	names, ranges, taken := locked.Names(), applicableRanges(s.manifest, s.locked), s.lockedSources()
	for name, set := range s.manifest.Sets {
		ranges[name] = []string{set.Range}
	}

	all := make([]Outdated, len(names))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, name := range names {
		group.Go(func() error {
			entry := locked[name]
			o := Outdated{Name: name, Source: entry.Source.String(), Current: label(entry)}
			if err := s.findNewer(ctx, entry, ranges[name], taken, &o); err != nil {
				o.Wanted, o.Latest, o.Error = "", "", err.Error()
			} else {
				o.Deprecation, o.Changelog = s.from.Deprecation(entry.Source), s.changelog(ctx, entry, o.Latest)
			}

			all[i] = o
			return ctx.Err()
		})
	}

	if err := group.Wait(); err != nil {
		return nil, err
	}

	for name, entry := range s.manifest.Skills {
		if _, isLocked := s.locked[name]; !isLocked {
			all = append(all, Outdated{Name: name, Source: entry.Source.String(), Error: "it is not locked yet; run shelf install"})
		}
	}

	slices.SortFunc(all, func(a, b Outdated) int { return cmp.Compare(a.Name, b.Name) })
	all = slices.DeleteFunc(all, func(o Outdated) bool {
		inPlace := o.MovedTo == "" && o.Gone == ""
		return inPlace && !o.Deprecation.Deprecated && o.Error == "" && o.Yanked == "" && o.Wanted == o.Current && o.Latest == o.Current
	})

	return &Upstream{Skills: all, Tags: s.followedTags(ctx, locked, names)}, ctx.Err()
}

// applicableRanges lists the ranges on each skill, the manifest's first. A sibling
// in git follows the tags of the skill that requires it.
func applicableRanges(m *manifest.Manifest, locked lock.Lock) map[string][]string {
	ranges := map[string][]string{}
	var queue []string
	for _, name := range locked.Names() {
		if root, ok := m.Skills[name]; ok {
			ranges[name] = []string{root.Range}
			queue = append(queue, name)
		}
	}

	for ; len(queue) > 0; queue = queue[1:] {
		for _, r := range locked[queue[0]].Requires {
			if ranges[r.Folder] == nil {
				queue = append(queue, r.Folder)
			}

			versions := r.Range
			if locked[r.Folder].Traits().VersionTags {
				versions = ranges[queue[0]][0]
			} else if typed, err := origin.ParseOCI(r.Reference); r.Reference != "" && err == nil {
				versions = typed.Range
			}

			ranges[r.Folder] = append(ranges[r.Folder], versions)
		}
	}

	return ranges
}

// trackOf is what a locked skill follows, given its applicable ranges.
func trackOf(entry lock.Entry, ranges []string) origin.Track {
	track := origin.Track{Ref: entry.Ref}
	if len(ranges) > 0 {
		track.Range = ranges[0]
	}
	return track
}

// findNewer fills in o with what the source of a locked skill has now.
func (s *session) findNewer(ctx context.Context, entry lock.Entry, ranges []string, taken func(origin.Source) bool, o *Outdated) error {
	o.Wanted, o.Latest = o.Current, o.Current
	if entry.Hash == "" { // a linked skill has no locked version
		return nil
	}

	track := trackOf(entry, ranges)
	if entry.Traits().Registry && entry.Ref == "" && entry.Version != "" {
		offers, err := s.from.Offers(ctx, entry.Source, track)
		if yanked, ok := s.from.Yank(entry.Source, entry.Version); ok { // even an older version is better
			o.noteYank(yanked)
			o.Wanted = newerThan("", offers, ranges)
			o.Latest = cmp.Or(newerThan("", offers, nil), o.Wanted)
			return err
		}

		if err == nil && len(offers) == 0 {
			err = fault.New(fault.NotFound, "%s is no longer in its registry", entry.Source)
		}

		o.Wanted, o.Latest = newerThan(entry.Version, offers, ranges), newerThan(entry.Version, offers, nil)
		if o.Latest == o.Current { // only a pre-release can be wanted beyond the latest
			o.Latest = o.Wanted
		}
		return err
	}

	if err := s.findPinnedYank(ctx, entry, o); err != nil {
		return err
	}

	departure, err := s.from.Departure(ctx, entry.Source, track, entry.Pin, o.Name, taken)
	switch {
	case err != nil:
		return err
	case departure == nil:
	case departure.To == nil:
		o.Wanted, o.Latest, o.Gone = "", "", sayGone(o.Name, entry, departure)
		return nil
	default:
		entry.Source, o.MovedTo = *departure.To, departure.To.String()
	}

	release, err := s.from.Release(ctx, entry.Source, track, "")
	if err != nil {
		return err
	}

	if release.Hash != entry.Hash {
		o.Current, o.Wanted = labels(entry, lock.Entry{Pin: release.Pin})
		o.Latest = o.Wanted
	}

	if !entry.Traits().VersionTags || track.Range == "" {
		return nil
	}

	tags, err := s.from.TagVersions(ctx, entry.Source)
	if latest := newerThan(release.Version, tags, nil); latest != release.Version {
		o.Latest = latest
	}
	return err
}

// newerThan returns the first of versions that is in all ranges and above
// current, or else current. A pre-release needs a range that asks for it.
func newerThan(current string, versions, ranges []string) string {
	floor, err := semver.NewVersion(current)
	above := func(version string) bool {
		parsed, parseErr := semver.NewVersion(version)
		if parseErr != nil {
			return false
		}
		return err != nil || parsed.GreaterThan(floor) // any version is above none
	}

	asked := slices.ContainsFunc(ranges, func(r string) bool { return r != "" })
	for _, version := range versions {
		outside := slices.ContainsFunc(ranges, func(r string) bool { return !origin.Matcher(r)(version) })
		unaskedPrerelease := !asked && origin.Prerelease(version)
		if above(version) && !outside && !unaskedPrerelease {
			return version
		}
	}
	return current
}
