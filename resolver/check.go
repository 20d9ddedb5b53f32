package resolver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Check fails unless the lock matches the manifest and the folders and archives
// that it names, and every skill is installed with no edits. It writes nothing
// and uses no network.
func (p *Project) Check(ctx context.Context) (*Report, error) {
	s, err := p.begin(ctx, access{readOnly: true, offline: true})
	if err != nil {
		return nil, err
	}
	defer s.close()

	solved, err := resolveAsLocked(ctx, s, true)
	if err != nil {
		return nil, err
	}

	c := &change{Result: solved, op: opCheck}
	if err := checkAllowed(s, c); err != nil {
		return nil, err
	}
	if err := s.trustPolicy().CheckOffline(ctx, withSets(c.Lock, s.sets)); err != nil {
		return nil, err
	}
	if err := checkSetsAsLocked(ctx, s, false); err != nil {
		return nil, err
	}

	plan, err := stage(ctx, s, c, install.Look, nil)
	if err != nil {
		return nil, err
	}
	defer plan.Close()

	outcomes := plan.lockedOutcomes()
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		outcome := outcomes[name]
		if outcome.Edited || outcome.LeftBehind != "" {
			faults = append(faults, strings.TrimSuffix(name+" has local edits: "+text.Some(outcome.EditedFiles, 10), ": "))
		}
		faults = append(faults, outcome.Drift...)
	}

	if len(faults) > 0 {
		return nil, fault.Check(fault.NotAsLocked, "the installed skills are not as locked:\n%s", strings.Join(faults, "\n")).
			WithHint("shelf install restores what is missing, shelf diff shows edits, and shelf install --force discards them")
	}
	if err := checkSourcesOnDisk(ctx, s.from, withSets(c.Lock, s.sets)); err != nil {
		return nil, err
	}
	return newReport(s, c, outcomes, verified{findings: plan.findings()}, plan.notes), nil
}

// checkLockIsCurrent fails if solving again gave another lock than the one on disk.
func checkLockIsCurrent(s *session, solved lock.Lock) error {
	if s.lockFile.Before == "" && len(solved) > 0 {
		return graph.Stale("there is no " + lock.FileName)
	}

	for _, name := range slices.Concat(solved.Names(), s.locked.Names()) {
		entry, needed := solved[name]
		if !needed {
			return graph.Stale(name + " is locked, but nothing in " + manifest.FileName + " needs it")
		}
		if !entry.Equal(s.locked[name]) {
			return graph.Stale("the entry for " + name + " would change")
		}
	}
	return nil
}

// checkSourcesOnDisk fails if a locked folder or archive has changed or is gone.
// The cache hides that here, but no one else could install the lock.
func checkSourcesOnDisk(ctx context.Context, from *source.Sources, locked lock.Lock) error {
	var faults, names []string
	for _, name := range locked.Names() {
		entry := locked[name]
		err := from.VerifyOnDisk(ctx, entry.Source, entry.Pin)
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s, from %s: %v", name, entry.Source, err))
			names = append(names, text.ShellWord(name))
		}
	}

	if len(faults) == 0 {
		return nil
	}

	return fault.Check(fault.StaleLock, "a fresh install of %s would fail:\n%s", lock.FileName, strings.Join(faults, "\n")).
		WithHint("put the source back as it was, or lock what is there now: shelf update %s\nto drop a skill that was deleted: shelf remove NAME", strings.Join(names, " "))
}
