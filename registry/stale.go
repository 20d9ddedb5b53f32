package registry

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// A Base is what an installed copy of a skill started as. It is zero for any other folder.
type Base struct {
	Hash   string // the content hash of the version that was installed
	Update string // the command that brings the copy up to date
}

// refuseStaleCopy keeps an installed copy from undoing what was published
// between the version that it started as and the one that it would become.
func (r *run) refuseStaleCopy(ctx context.Context, j *job, published []Version) error {
	next := versionOf(j.result.Version)
	earlier := slices.DeleteFunc(slices.Clone(published), func(v Version) bool { return !versionOf(v.Version).LessThan(next) })
	if r.opts.BaseOf == nil || len(earlier) < 2 {
		return nil
	}

	base, err := r.opts.BaseOf(j.result.Dir)
	if err != nil || base.Hash == "" {
		return err
	}

	name := j.result.Name
	for i, version := range earlier {
		started, err := j.repository.releaseWith(ctx, version.Tag, name, base.Hash)
		if err != nil {
			return err
		}
		if started == nil {
			continue
		}

		missed := slices.IndexFunc(earlier[:i], func(v Version) bool { return shouldInclude(v, versionOf(version.Version), next) })
		if missed < 0 {
			return nil
		}

		kept, err := j.repository.keepsChanges(ctx, j.bundle, started, earlier[missed])
		if err != nil || kept {
			return err
		}

		return fault.New(fault.StaleCopy, "%s is a copy of %s %s, so publishing it as %s would undo %s", j.result.Dir, name, version.Version, next, earlier[missed].Version).
			WithHint("merge that into your copy, then publish again: %s", base.Update)
	}

	return nil // the copy comes from elsewhere, and shares no history with this repository
}

// shouldInclude reports whether users would expect next to hold v's changes. A yanked
// version is meant to be undone, and pre-releases are a line of their own.
func shouldInclude(v Version, base, next *semver.Version) bool {
	if v.Yanked {
		return false
	}
	if v.stable() {
		return true
	}

	sameRelease := releaseOf(versionOf(v.Version)).Equal(releaseOf(next))
	onThatLine := base.Prerelease() != "" || next.Prerelease() != ""
	return sameRelease && onThatLine
}

// keepsChanges reports whether ours already has all that changed from base to
// newer, as it does when newer was published from the same folder.
func (r *Repository) keepsChanges(ctx context.Context, ours *skill.Bundle, base *Release, newer Version) (bool, error) {
	before, err := r.Pull(ctx, base.Layer, ours.Folder)
	if err != nil {
		return false, err
	}

	release, err := r.Release(ctx, newer.Tag)
	if err != nil {
		return false, err
	}

	after, err := r.Pull(ctx, release.Layer, ours.Folder)
	if err != nil {
		return false, err
	}

	old, theirs, mine := filesByPath(before), filesByPath(after), filesByPath(ours)
	for path := range old {
		if theirs[path] == nil && mine[path] != nil {
			return false, nil
		}
	}

	for path, file := range theirs {
		if !keepsChange(old[path], file, mine[path]) {
			return false, nil
		}
	}
	return true, nil
}

func filesByPath(bundle *skill.Bundle) map[string]*skill.File {
	files := make(map[string]*skill.File, len(bundle.Files))
	for i, file := range bundle.Files {
		files[file.Path] = &bundle.Files[i]
	}
	return files
}

// keepsChange compares one file. Old and mine are nil where there is none.
func keepsChange(old, theirs, mine *skill.File) bool {
	sameData := old != nil && bytes.Equal(old.Data, theirs.Data)
	sameMode := old != nil && old.Exec == theirs.Exec

	switch {
	case sameData && sameMode:
		return true
	case mine == nil, !sameMode && mine.Exec != theirs.Exec:
		return false
	case sameData, bytes.Equal(mine.Data, theirs.Data):
		return true
	case old == nil:
		return keepsLines(nil, theirs.Data, mine.Data)
	}

	return keepsLines(old.Data, theirs.Data, mine.Data)
}

// keepsLines reports whether mine has each line that theirs added to old, and
// none that it removed. Counting cannot see lines that only moved, so a change
// of that kind alone is taken as lost.
func keepsLines(old, theirs, mine []byte) bool {
	before, after, now := countLines(old), countLines(theirs), countLines(mine)

	changed := false
	for line, count := range after {
		added := count > before[line]
		if added && now[line] < count {
			return false
		}
		changed = changed || added
	}

	for line, count := range before {
		removed := after[line] < count
		if removed && now[line] > after[line] {
			return false
		}
		changed = changed || removed
	}
	return changed
}

func countLines(data []byte) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(data)) {
		counts[strings.TrimRight(line, "\r\n")]++
	}
	return counts
}
