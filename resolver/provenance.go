package resolver

import (
	"context"
	"slices"
	"time"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

const (
	// maxChangelog bounds the requests for one skill, since some registries count them.
	maxChangelog = 10
	// publisherWait is how long a command that works without a registry waits for one.
	publisherWait = 2 * time.Second
)

// A Revision is a published version, and where it came from.
type Revision struct {
	Version    string              `json:"version"`
	Provenance registry.Provenance `json:"provenance"`
}

// A Changelog lists up to ten newer versions that name a commit, newest first.
type Changelog []Revision

// changelog covers the versions after the locked one, up to latest. It is nil if none names a commit.
func (s *session) changelog(ctx context.Context, entry lock.Entry, latest string) *Changelog {
	if !entry.Traits().Registry || entry.Ref != "" || latest == entry.Version {
		return nil
	}

	offers, _ := s.from.Offers(ctx, entry.Source, origin.Track{}) // a failure is reported with the versions
	start := slices.Index(offers, latest)
	if start < 0 {
		return nil
	}

	repository, err := s.from.Repository(entry.Source)
	if err != nil {
		return nil
	}

	versions := slices.DeleteFunc(slices.Clone(offers[start:]), func(version string) bool {
		isNewer := newerThan(entry.Version, []string{version}, nil) == version && version != entry.Version
		return version != latest && !isNewer
	})

	var revisions Changelog
	for _, version := range versions[:min(len(versions), maxChangelog)] {
		release, err := repository.Release(ctx, s.from.Tag(ctx, entry.Source, version))
		if err == nil && release.Provenance.Commit != "" {
			revisions = append(revisions, Revision{version, release.Provenance})
		}
	}

	if len(revisions) == 0 {
		return nil
	}
	return &revisions
}

// lockedProvenance is that of a locked version. It is zero unless a registry answers soon.
func (s *session) lockedProvenance(ctx context.Context, entry lock.Entry) registry.Provenance {
	repository, err := s.from.Repository(entry.Source)
	if err != nil {
		return registry.Provenance{}
	}

	ctx, cancel := context.WithTimeout(ctx, publisherWait)
	defer cancel()
	release, err := repository.Release(ctx, entry.Manifest)
	if err != nil {
		return registry.Provenance{}
	}
	return release.Provenance
}

// askPublisher adds what only the registry knows of an installed skill, if it answers soon.
func (s *session) askPublisher(ctx context.Context, entry lock.Entry, info *Info) {
	if !entry.Traits().Registry {
		return
	}

	repository, err := s.from.Repository(entry.Source)
	if err != nil {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, publisherWait)
	defer cancel()
	info.Provenance = s.lockedProvenance(ctx, entry)
	if versions, err := repository.Versions(ctx); err == nil && len(versions) > 0 {
		info.Deprecation = versions[0].Deprecation
		info.Yanked = yankedAmong(versions)
		s.addEvaluation(ctx, entry.Source, versions, info)
	}
}
