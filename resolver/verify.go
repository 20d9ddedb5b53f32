package resolver

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/resolver/internal/install"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// verified is what the checks of a change found, for the report.
type verified struct {
	findings map[string]download.Findings  // by skill
	gained   map[string][]skill.Capability // by skill
	cost     cost
	notes    []string
}

// verify runs every check that may refuse a staged change. It changes nothing in the project.
func verify(ctx context.Context, s *session, c *change, plan *staged) (verified, error) {
	outcomes := plan.Outcomes()
	askYanksOfPlaced(plan.Downloader.Yanks, c.Lock, outcomes)

	if err := checkSignatures(ctx, s, c, outcomes); err != nil {
		return verified{}, err
	}

	// An install with nothing to do stays offline.
	writes := slices.ContainsFunc(slices.Collect(maps.Values(outcomes)), func(o install.Outcome) bool { return o.Wrote })
	if err := checkSetsAsLocked(ctx, s, writes && !c.op.onlyTakesAway()); err != nil {
		return verified{}, err
	}

	dependants, err := checkDependants(ctx, s, plan.Downloader, outcomes)
	if err != nil {
		return verified{}, err
	}

	hiddenNotes, err := checkHiddenText(ctx, s, c, outcomes)
	if err != nil {
		return verified{}, err
	}

	linkedNotes, err := checkLinked(ctx, s, plan.Downloader, outcomes)
	if err != nil {
		return verified{}, err
	}

	total, err := checkBudget(ctx, s, c)
	if err != nil {
		return verified{}, err
	}

	findings := plan.findings()
	maps.Copy(findings, dependants)
	for name, notes := range linkedNotes {
		findings[name] = download.Findings{Notes: notes, Arrival: findings[name].Arrival}
	}

	gained, err := findGains(ctx, s, c, findings)
	if err != nil {
		return verified{}, err
	}

	notes := append(hiddenNotes, credentialNotes(s.manifest, s.locked)...)
	notes = append(notes, outsideNotes(ctx, s, c, findings)...)
	return verified{findings: findings, gained: gained, cost: total, notes: notes}, ctx.Err()
}

// askYanksOfPlaced covers the skills that are placed without being fetched, such
// as a committed one that only gains its links.
func askYanksOfPlaced(yanks *source.YankLookup, next lock.Lock, outcomes map[string]install.Outcome) {
	for name, entry := range next {
		if yanks != nil && len(outcomes[name].Drift) > 0 {
			yanks.Ask(name, entry.Source)
		}
	}
}

// checkSignatures enforces [trust]. Removing and shelving check only the skills
// that they write, so that unsigned skills can be removed one by one.
func checkSignatures(ctx context.Context, s *session, c *change, outcomes map[string]install.Outcome) error {
	skills := withSets(c.Lock, s.sets)
	if c.op.onlyTakesAway() {
		skills = maps.Clone(skills)
		maps.DeleteFunc(skills, func(name string, _ lock.Entry) bool { return !outcomes[name].Wrote })
	}
	return s.trustPolicy().Enforce(ctx, skills)
}

// checkDependants verifies each skill that is already in place, and so was not
// downloaded, if the lock says that it requires one that is missing.
func checkDependants(ctx context.Context, s *session, d download.Downloader, outcomes map[string]install.Outcome) (map[string]download.Findings, error) {
	arrives := func(r lock.Requirement) bool {
		_, isRoot := s.manifest.Skills[r.Folder]
		return !isRoot && outcomes[r.Folder].Missing
	}

	findings := map[string]download.Findings{}
	for name, entry := range d.Next.Lock {
		inPlace := entry.Hash != "" && !outcomes[name].Wrote
		if !inPlace || !slices.ContainsFunc(entry.Requires, arrives) {
			continue
		}

		bundle, err := s.fetch(ctx, name, entry)
		if err != nil {
			return nil, err
		}

		findings[name], err = d.Verify(name, bundle)
		if err != nil {
			return nil, err
		}
	}

	return findings, nil
}

// checkLinked checks the content of newly linked skills, which staging need not
// read. It returns warnings by skill, among them what an agent's own copy lacks.
func checkLinked(ctx context.Context, s *session, d download.Downloader, outcomes map[string]install.Outcome) (map[string][]string, error) {
	var group errgroup.Group
	group.SetLimit(source.Parallel)

	var mu sync.Mutex
	notesBySkill := map[string][]string{}
	for name, entry := range d.Next.Lock {
		_, had := s.locked[name]
		outcome := outcomes[name]
		arrives := !had || outcome.Missing || outcome.Wrote
		if entry.Hash != "" || !arrives {
			continue
		}

		group.Go(func() error {
			bundle, err := s.fetch(ctx, name, entry)
			if err != nil {
				return nil //nolint:nilerr // a link works even where the folder cannot be packed
			}

			notes, err := d.CheckContent(name, bundle)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}

			private := download.OnlyPrivate(bundle.LeftOut)
			if outcome.Wrote && len(private) > 0 {
				notes = append(notes, fmt.Sprintf("%s: left out of its copy %s", name, download.SpellLeftOut(private)))
			}

			mu.Lock()
			defer mu.Unlock()
			notesBySkill[name] = notes
			return nil
		})
	}

	err := group.Wait()
	return notesBySkill, err
}
