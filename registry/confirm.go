package registry

import (
	"context"
	"fmt"
	"time"

	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// The OCI protocol has no conditional write, so two publishers can both find a tag
// free, and the second write replaces the first. The other publisher should take about
// as long as we did between checking and writing. So we wait several times that long,
// within these bounds, and read the tag again.
const (
	windowsToWait  = 3
	minConfirmWait = 500 * time.Millisecond
	maxConfirmWait = 5 * time.Second
)

// confirm fails each job whose tag another publisher has overwritten. It waits
// once for the whole run, and not at all where writes are atomic.
func (r *run) confirm(ctx context.Context) {
	var longestWindow time.Duration
	for _, j := range r.jobs {
		longestWindow = max(longestWindow, j.window)
	}

	if longestWindow == 0 {
		return
	}

	wait := min(max(windowsToWait*longestWindow, minConfirmWait), maxConfirmWait)
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}

	r.each(ctx, confirmTag)
}

func confirmTag(ctx context.Context, j *job) error {
	remote, ok := j.repository.store.(remoteStore)
	if !ok || j.window == 0 {
		return nil
	}

	name, version := j.result.Name, j.result.Version

	var current string
	err := remote.do(ctx, version, func(repository oras.Repository) error {
		tagged, err := repository.Resolve(ctx, version)
		current = tagged.Digest.String()
		return err
	})

	if err != nil {
		return fmt.Errorf("%s %s was sent, but could not be read back; publish again to confirm it: %w", name, version, err)
	}

	if current == j.result.Digest {
		return nil
	}

	// The same files from another commit have another digest.
	release, err := j.repository.releaseWith(ctx, current, name, j.result.Hash)
	if err != nil || release == nil {
		return fault.New(fault.VersionExists, "%s %s went to another publisher, who sent other content at the same moment", name, version).
			WithHint(newVersionHint)
	}

	j.result.Status, j.result.Digest = Unchanged, current
	j.result.Provenance, j.result.Uncommitted = release.Provenance, false
	return nil
}
