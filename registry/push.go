package registry

import (
	"context"
	"errors"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// order makes each job wait for the siblings that it requires, except where that would close a cycle.
func (r *run) order() {
	seen, open := map[*job]bool{}, map[*job]bool{}

	var visit func(*job)
	visit = func(j *job) {
		if seen[j] {
			return
		}

		seen[j], open[j] = true, true
		for _, need := range j.needs {
			sibling := r.byRepository[need.repository.location]
			if sibling != nil && !open[sibling] {
				visit(sibling)
				j.after = append(j.after, sibling)
			}
		}

		delete(open, j)
	}

	for _, j := range r.jobs {
		j.pushed = make(chan struct{})
		visit(j)
	}
}

func (r *run) pushInOrder(ctx context.Context) {
	r.order()

	slots, finished := make(chan struct{}, parallelPublishes), make(chan struct{})
	for _, j := range r.jobs {
		go func() {
			for _, sibling := range j.after {
				<-sibling.pushed
			}

			slots <- struct{}{}
			r.do(ctx, j, r.push)
			<-slots

			close(j.pushed)
			finished <- struct{}{}
		}()
	}

	for i := range r.jobs {
		<-finished
		if r.opts.Progress != nil {
			r.opts.Progress(i+1, len(r.jobs))
		}
	}
}

func (r *run) push(ctx context.Context, j *job) error {
	if err := r.refuseFailedSibling(j); err != nil {
		return err
	}

	for range maxRaces {
		if j.result.Status == Unchanged {
			return nil
		}

		err := r.write(ctx, j)
		if !errors.Is(err, ocilayout.ErrTagTaken) {
			return err
		}

		// Another publisher took the version.
		if err := r.choose(ctx, j); err != nil {
			return err
		}
	}

	return versionExistsError(j.result.Name, j.result.Version)
}

func (r *run) write(ctx context.Context, j *job) error {
	j.result.Provenance = r.provenanceOf(ctx, j)
	j.result.Uncommitted = j.origin != nil && j.origin.Uncommitted

	built, err := newArtifact(j.bundle, j.result.Version, j.result.Provenance)
	if err != nil {
		return err
	}

	return writeAccepted(built.manifest, func(manifest blob) (err error) {
		j.result.Digest = manifest.Digest.String()
		if r.opts.DryRun {
			return nil
		}

		j.window, err = j.repository.store.push(ctx, []blob{built.layer, built.config}, manifest, j.result.Version)
		return err
	})
}
