// Package download fetches the skills of a change and checks each one alone.
//
// Start with [Downloader.Get]. It writes only to the cache. Checks that concern
// the whole change, such as signatures and the budget, belong to the resolver's
// verify phase.
package download

import (
	"bytes"
	"context"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/outside"
	"github.com/shelf-skills/shelf/resolver/internal/graph"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/source"
	"github.com/shelf-skills/shelf/skill"
)

// A Downloader fetches the skills of one change. It is safe for concurrent use.
type Downloader struct {
	Sources *source.Sources
	Old     lock.Lock          // the lock before the change
	Next    *graph.Result      // the lock after it
	Yanks   *source.YankLookup // may be nil
}

// Findings are what checking a download showed, for the report.
type Findings struct {
	Notes      []string // warnings about its content
	HiddenText string   // what it hides from a reviewer, or ""
	Arrival    *Arrival // nil unless this change chose the version
}

// An Arrival describes a newly chosen version.
type Arrival struct {
	Problems     []skill.Problem
	Capabilities []skill.Capability
	Outside      []outside.Reference
}

// Get fetches and verifies the version in the next lock, and starts to look up
// whether it is yanked. A bundle that fails verification is returned with the error.
// Its files may lie in room, and then last until that is used again.
func (d Downloader) Get(ctx context.Context, name string, room *bytes.Buffer) (*skill.Bundle, *Findings, error) {
	entry := d.Next.Lock[name]
	if d.Yanks != nil {
		d.Yanks.Ask(name, entry.Source)
	}

	bundle := d.Sources.Cache.GetInto(room, entry.Hash, name)
	if bundle == nil {
		var err error
		if bundle, err = d.fetch(ctx, name, entry); err != nil {
			return nil, nil, err
		}
	}

	findings, err := d.Verify(name, bundle)
	if err != nil {
		return bundle, nil, err
	}

	findings.HiddenText = HiddenText(name, bundle.Files)
	return bundle, &findings, nil
}

// GetOld fetches the version in the old lock.
func (d Downloader) GetOld(ctx context.Context, name string) (*skill.Bundle, error) {
	return d.fetch(ctx, name, d.Old[name])
}

func (d Downloader) fetch(ctx context.Context, name string, entry lock.Entry) (*skill.Bundle, error) {
	return d.Sources.Fetch(ctx, entry.Source, entry.Ref, entry.Pin, name)
}

// Verify checks that a bundle is complete, and is what its publisher or the lock said.
func (d Downloader) Verify(name string, bundle *skill.Bundle) (Findings, error) {
	if err := d.checkClaims(name, bundle); err != nil {
		return Findings{}, err
	}

	notes, err := d.CheckContent(name, bundle)
	if err != nil {
		return Findings{}, err
	}

	findings := Findings{Notes: notes}
	if d.Next.Fresh[name] != nil {
		findings.Arrival = &Arrival{Problems: bundle.Problems, Capabilities: bundle.Capabilities(), Outside: Outside(bundle)}
	}
	return findings, nil
}

// checkClaims compares a bundle's name and requirements with those that were solved for.
func (d Downloader) checkClaims(name string, bundle *skill.Bundle) error {
	entry, fresh := d.Next.Lock[name], d.Next.Fresh[name]
	claimant := lock.FileName
	if fresh != nil && fresh.Claim != nil && fresh.Claim.Hash != "" {
		claimant = "its publisher"
		if bundle.Name != "" && bundle.Folder != fresh.Folder {
			return fault.New(fault.FalseClaim, "%s is published as %s, but its %s names it %s", entry.Source, fresh.Folder, skill.FileName, bundle.Folder)
		}
	}

	var claimed []skill.Requirement
	for _, requirement := range entry.Requires {
		claimed = append(claimed, requirement.Requirement)
	}

	want, got := SpellRequirements(claimed), SpellRequirements(bundle.Requires)
	if !slices.Equal(want, got) {
		err := fault.New(fault.FalseClaim, "%s says that it requires %q, but its %s says %q", claimant, want, skill.FileName, got)
		if fresh == nil {
			err = err.WithHint("lock it afresh: shelf update %s", name)
		}
		return err
	}

	return nil
}

// SpellRequirements returns requirements as text, sorted and with no repeats.
func SpellRequirements(requirements []skill.Requirement) []string {
	spelled := make([]string, len(requirements))
	for i, requirement := range requirements {
		spelled[i] = requirement.String()
	}

	slices.Sort(spelled)
	return slices.Compact(spelled)
}
