package resolver

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

// A LockChoice is what became of a skill on which the two sides of a conflicted lock differ.
type LockChoice struct {
	Name   string `json:"name"`
	Ours   string `json:"ours,omitempty"` // empty if that side lacks it
	Theirs string `json:"theirs,omitempty"`
	Chosen string `json:"chosen,omitempty"` // empty if it was dropped
	Why    string `json:"why"`
}

// A lockMerge is a lock that git left with conflict markers.
type lockMerge struct {
	ours, theirs lock.Side
	contests     map[string]contest // by folder
	setContests  map[string]contest
}

// A contest is between the two versions that the sides lock for one skill.
type contest struct {
	newer, older lock.Entry
	why          string // why newer is preferred
}

// parseLock reads the lock. If it is conflicted and may be merged, the result
// has the skills of both sides, for [session.settleLock] to choose their versions.
func (s *session) parseLock() (lock.Lock, lock.Sets, error) {
	locked, sets, err := lock.ParseWithSets(s.lockFile.Data)
	if !lock.IsConflict(err) || !s.mergesLock {
		return locked, sets, err
	}

	ours, theirs, err := lock.ParseSides(s.lockFile.Data)
	if err != nil {
		return nil, nil, err
	}

	s.merge = &lockMerge{ours: ours, theirs: theirs, contests: map[string]contest{}, setContests: map[string]contest{}}
	locked, sets = maps.Clone(theirs.Skills), maps.Clone(theirs.Sets)
	maps.Copy(locked, ours.Skills)
	maps.Copy(sets, ours.Sets)
	return locked, sets, nil
}

// settleLock keeps the newer version that fits of each skill that the sides
// contest. The session then goes on as if git had merged the lock so, and the
// solver mends whatever still does not fit.
func (s *session) settleLock(ctx context.Context) error {
	if s.merge == nil {
		return nil
	}

	if err := s.settleSets(ctx); err != nil {
		return err
	}

	for name, ours := range s.merge.ours.Skills {
		theirs, inBoth := s.merge.theirs.Skills[name]
		if inBoth && !ours.Equal(theirs) {
			s.merge.contests[name] = s.rank(ctx, ours, theirs)
			s.locked[name] = s.merge.contests[name].newer
		}
	}

	// A version that changes brings other requirements, so choose until nothing
	// moves. Skills that require each other might never settle, hence the limit.
	for range len(s.merge.contests) + 1 {
		moved, err := s.chooseVersions(ctx)
		if err != nil {
			return err
		}
		if !moved {
			break
		}
	}

	// A folder that both sides changed now holds a third content, to be locked afresh.
	for name := range s.merge.contests {
		if entry := s.locked[name]; s.from.VerifyOnDisk(ctx, entry.Source, entry.Pin) != nil {
			delete(s.locked, name)
		}
	}

	s.lockFile.Data = s.locked.EncodeWithSets(s.lockedSets)
	s.shelved = graph.Shelved(s.manifest.Skills, s.locked)
	return nil
}

// settleSets keeps the newer version that fits of each contested set, and brings in its members.
func (s *session) settleSets(ctx context.Context) error {
	for name, ours := range s.merge.ours.Sets {
		theirs, inBoth := s.merge.theirs.Sets[name]
		_, isWanted := s.manifest.Sets[name]
		if !inBoth || !isWanted || ours.Equal(theirs) {
			continue
		}

		asked, err := s.askedOfSet(name)
		if err != nil {
			return err
		}

		sides := s.rank(ctx, ours.Entry, theirs.Entry)
		s.merge.setContests[name] = sides
		chosen := sides.newer
		if !s.meetsRoot(chosen, asked) {
			chosen = sides.older
		}
		if !s.meetsRoot(chosen, asked) || chosen.Hash == "" {
			continue // resolveSets locks it afresh
		}

		// Git may have merged the two versions' members and rules, so they are read again.
		bundle, err := s.fetch(ctx, name, chosen)
		if err != nil {
			return err
		}

		s.lockedSets[name], err = s.readSet(bundle, chosen, func(member string) (origin.Source, bool, error) {
			return s.from.Sibling(ctx, asked.Source, asked.Track, member)
		})
		if err != nil {
			return err
		}
	}

	s.sets = s.lockedSets
	return s.resolveSets(ctx, nil, false)
}

// chooseVersions settles each contest by what is required now, and reports whether any skill moved.
func (s *session) chooseVersions(ctx context.Context) (moved bool, err error) {
	roots, err := s.roots()
	if err != nil {
		return false, err
	}

	ranges := requiredRanges(roots, s.locked)
	for name, sides := range s.merge.contests {
		fits := func(entry lock.Entry) bool {
			if root, isRoot := roots[name]; isRoot && !s.meetsRoot(entry, root) {
				return false
			}
			return meetsRanges(entry, ranges[name]) && s.from.VerifyOnDisk(ctx, entry.Source, entry.Pin) == nil
		}

		chosen := sides.newer
		if !fits(sides.newer) && fits(sides.older) {
			chosen = sides.older
		}

		moved = moved || !chosen.Equal(s.locked[name])
		s.locked[name] = chosen
	}
	return moved, nil
}

func (s *session) meetsRoot(entry lock.Entry, root manifest.Entry) bool {
	sameSource := s.from.ID(entry.Source) == s.from.ID(root.Source)
	return sameSource && entry.Ref == root.Ref && origin.Matcher(root.Range)(entry.Version)
}

func meetsRanges(entry lock.Entry, ranges []string) bool {
	version := entry.Version
	if entry.Declared != "" {
		version = entry.Declared
	}
	return !slices.ContainsFunc(ranges, func(versions string) bool { return !origin.Matcher(versions)(version) })
}

// requiredRanges lists, by folder, the ranges asked for by the skills that the roots still need.
func requiredRanges(roots map[string]manifest.Entry, locked lock.Lock) map[string][]string {
	ranges := map[string][]string{}
	queue := slices.Collect(maps.Keys(roots))
	seen := setOf(queue)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, requirement := range locked[queue[0]].Requires {
			ranges[requirement.Folder] = append(ranges[requirement.Folder], requirement.Range)
			if !seen[requirement.Folder] {
				seen[requirement.Folder] = true
				queue = append(queue, requirement.Folder)
			}
		}
	}
	return ranges
}

// rank orders two entries by version or, where that tells nothing, by when they were locked.
func (s *session) rank(ctx context.Context, ours, theirs lock.Entry) contest {
	order, why := compareLockedVersions(ours, theirs), "the newer"
	if order == 0 {
		ourTime, theirTime := s.lockedAt(ctx, ours), s.lockedAt(ctx, theirs)
		order, why = ourTime-theirTime, "locked later"
		if ourTime == 0 || theirTime == 0 {
			order = 0
		}
	}

	switch {
	case order < 0:
		return contest{newer: theirs, older: ours, why: why}
	case order == 0:
		why = "nothing tells which is newer; shelf update takes the newest"
	}
	return contest{newer: ours, older: theirs, why: why}
}

func compareLockedVersions(a, b lock.Entry) int64 {
	first, err := semver.StrictNewVersion(a.Version)
	if err != nil {
		return 0
	}

	second, err := semver.StrictNewVersion(b.Version)
	if err != nil {
		return 0
	}
	return int64(first.Compare(second))
}

// lockedAt is the Unix time of the project's first commit that locked this content, or 0.
func (s *session) lockedAt(ctx context.Context, entry lock.Entry) int64 {
	if entry.Hash == "" {
		return 0
	}

	out, err := gitx.Command(ctx, s.config, "log", "--all", "--reverse", "--no-textconv", "--no-show-signature",
		"--format=%at", "-S"+entry.Hash, "--", lock.FileName).Output()
	if err != nil {
		return 0
	}

	first, _, _ := strings.Cut(string(out), "\n")
	seconds, _ := strconv.ParseInt(first, 10, 64) // 0 if no commit has it
	return seconds
}

// lockChoices explains the next lock, if the one that was read is conflicted.
func (s *session) lockChoices(next lock.Lock) []LockChoice {
	m := s.merge
	if m == nil {
		return nil
	}

	sets := explainChoices(m.ours.Sets.Entries(), m.theirs.Sets.Entries(), s.sets.Entries(), m.setContests)
	return append(sets, explainChoices(m.ours.Skills, m.theirs.Skills, next, m.contests)...)
}

// explainChoices has a choice for each name on which the sides differ.
func explainChoices(ourLock, theirLock, next lock.Lock, contests map[string]contest) []LockChoice {
	names := slices.Concat(ourLock.Names(), theirLock.Names())
	slices.Sort(names)

	var choices []LockChoice
	for _, name := range slices.Compact(names) {
		ours, theirs := ourLock[name], theirLock[name]
		if ours.Equal(theirs) {
			continue
		}

		choice := LockChoice{Name: name}
		choice.Ours, choice.Theirs = labels(ours, theirs)
		chosen, kept := next[name]
		sides, contested := contests[name]

		switch {
		case !kept:
			choice.Why = "dropped, since nothing needs it"
		case chosen.Pin != ours.Pin && chosen.Pin != theirs.Pin:
			choice.Why = "resolved afresh"
		case !contested:
			choice.Why = "only one side has it"
		case chosen.Pin == sides.newer.Pin:
			choice.Why = sides.why
		default:
			choice.Why = "the other does not fit"
		}

		choice.Chosen = label(chosen)
		choices = append(choices, choice)
	}
	return choices
}
