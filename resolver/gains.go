package resolver

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/resolver/internal/adopt"
	"github.com/shelf-skills/shelf/resolver/internal/install/download"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// An Approver decides whether skills may gain capabilities.
type Approver interface {
	// Approve is called at most once in an operation, before the project changes,
	// with each skill that gains something that [skill.CapabilityKind.Asks].
	// An error ends the operation, and is returned as it is.
	Approve(ctx context.Context, gaining []Change) error
}

// approve puts a verified change to its Approver, if it needs one's consent.
func approve(ctx context.Context, c *change, changes []Change) error {
	if c.Approver == nil || c.DryRun {
		return nil
	}

	asks := func(gained skill.Capability) bool { return gained.Kind.Asks() }
	var gaining []Change
	for _, change := range changes {
		if slices.ContainsFunc(change.Gained, asks) {
			gaining = append(gaining, change)
		}
	}

	if len(gaining) == 0 {
		return nil
	}
	return c.Approver.Approve(ctx, gaining)
}

// findGains returns, by skill, what each newly chosen version can do that the locked one cannot.
func findGains(ctx context.Context, s *session, c *change, findings map[string]download.Findings) (map[string][]skill.Capability, error) {
	names := slices.DeleteFunc(c.Lock.Names(), func(name string) bool {
		old, had := s.locked[name]
		return c.Fresh[name] == nil || (had && sameContent(old, c.Lock[name]))
	})

	gained := make([][]skill.Capability, len(names))
	var group errgroup.Group
	group.SetLimit(source.Parallel)
	for i, name := range names {
		group.Go(func() error {
			next, err := nextCapabilities(ctx, s, c, name, findings[name].Arrival)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}

			if len(next) > 0 {
				gained[i] = skill.Gained(lockedCapabilities(ctx, s, name), next)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	bySkill := make(map[string][]skill.Capability, len(names))
	for i, name := range names {
		bySkill[name] = gained[i]
	}
	return bySkill, nil
}

// nextCapabilities reads a skill only if staging did not download it.
func nextCapabilities(ctx context.Context, s *session, c *change, name string, arrival *download.Arrival) ([]skill.Capability, error) {
	if arrival != nil {
		return arrival.Capabilities, nil
	}
	if !c.op.adds() && c.op != opUpdate {
		return nil, nil // the skill was in the project already, such as one that is imported
	}

	entry := c.Lock[name]
	bundle, err := s.fetch(ctx, name, entry)
	if err != nil && entry.Hash == "" {
		return nil, nil //nolint:nilerr // a link works even where the folder cannot be packed
	}
	if err != nil {
		return nil, err
	}
	return bundle.Capabilities(), nil
}

// lockedCapabilities is empty if the locked version cannot be had, so that everything counts as gained.
func lockedCapabilities(ctx context.Context, s *session, name string) []skill.Capability {
	entry, had := s.locked[name]
	if !had {
		return nil
	}

	// An unedited copy needs neither the cache nor a source that still has that version.
	files, _, err := adopt.Read(s.layout.Home(name, s.shelved[name]))
	if err == nil && skill.Hash(files) == entry.Hash {
		return capabilitiesOf(name, files)
	}

	bundle, err := s.fetch(ctx, name, entry)
	if err != nil {
		return nil
	}
	return bundle.Capabilities()
}

// capabilitiesOf is empty for files that make no skill, which no agent would load.
func capabilitiesOf(name string, files []skill.File) []skill.Capability {
	bundle, err := skill.NewBundle(files, name)
	if err != nil {
		return nil
	}
	return bundle.Capabilities()
}
