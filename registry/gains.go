package registry

import (
	"context"
	"slices"

	"github.com/shelf-skills/shelf/skill"
)

// noteGains records what the job's version can do that the one before it cannot.
// A first version gains all that it can do.
func noteGains(ctx context.Context, j *job, published []Version) {
	before, err := previousCapabilities(ctx, j, published)
	if err != nil {
		j.warn("cannot tell what %s gains: %v", j.result.Name, err)
		return
	}
	j.result.Gained = skill.Gained(before, j.bundle.Capabilities())
}

// previousCapabilities are those of the version that users would update from.
func previousCapabilities(ctx context.Context, j *job, published []Version) ([]skill.Capability, error) {
	next := versionOf(j.result.Version)
	i := slices.IndexFunc(published, func(v Version) bool {
		sameAudience := v.stable() || next.Prerelease() != ""
		return !v.Yanked && sameAudience && versionOf(v.Version).LessThan(next)
	})
	if i < 0 {
		return nil, nil
	}

	release, err := j.repository.Release(ctx, published[i].Tag)
	if err != nil {
		return nil, err
	}

	bundle, err := j.repository.Pull(ctx, release.Layer, j.result.Name)
	if err != nil {
		return nil, err
	}
	return bundle.Capabilities(), nil
}
