package registry

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/skill"
)

// noteGains records what the job's version can do that the one before it cannot, and
// which files differ. A first version gains all that it can do.
func noteGains(ctx context.Context, j *job, published []Version) {
	since, previous, err := previousVersion(ctx, j, published)
	if err != nil {
		j.warn("cannot tell what %s gains: %v", j.result.Name, err)
		return
	}

	var before []skill.Capability
	if previous != nil {
		before = previous.Capabilities()
		j.result.Changes = compareFiles(since, previous, j.bundle)
	}
	j.result.Gained = skill.Gained(before, j.bundle.Capabilities())
}

// previousVersion is the one that users would update from, if there is one.
func previousVersion(ctx context.Context, j *job, published []Version) (string, *skill.Bundle, error) {
	next := versionOf(j.result.Version)
	i := slices.IndexFunc(published, func(v Version) bool {
		sameAudience := v.stable() || next.Prerelease() != ""
		return !v.Yanked && sameAudience && versionOf(v.Version).LessThan(next)
	})
	if i < 0 {
		return "", nil, nil
	}

	release, err := j.repository.Release(ctx, published[i].Tag)
	if err != nil {
		return "", nil, err
	}

	bundle, err := j.repository.Pull(ctx, release.Layer, j.result.Name)
	return published[i].Version, bundle, err
}
