package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry/internal/checkout"
	"github.com/shelf-skills/shelf/skill"
)

const parallelPublishes = 8

// A run publishes one skill or several. All of them finish each phase before
// any starts the next:
//
//  1. plan: read and check the skill, and choose its version.
//  2. refuseUnmet: fail those that require what will not be there.
//  3. push: write each version, after the siblings that it requires.
//  4. confirm: read back the tags that another publisher could have overwritten.
//  5. finish: sign the version, attach its evaluation, and enter it in the catalog.
//
// Nothing is written before phase 3. A job that fails takes no further part.
type run struct {
	client *Client
	opts   PublishOptions
	jobs   []*job

	byRepository map[string]*job
	checkouts    checkout.Finder
	lookups      sync.Map // a repository's location to its func() ([]Version, error)
}

// A job is one skill in a run.
type job struct {
	load   func() (*skill.Bundle, error)
	result *Publication

	repository *Repository
	bundle     *skill.Bundle
	origin     *checkout.Origin // nil until git is asked
	needs      []*need
	existing   *Release // the version that has this content already, if one does
	yanked     bool     // whether that version is yanked

	after  []*job // the siblings that are pushed first
	pushed chan struct{}
	// window is the time from finding the tag free to having written it. It is
	// zero if nothing was written, or if the store does both in one step.
	window time.Duration
}

func (j *job) failed() bool { return j.result.Status == Failed }

func (j *job) fail(err error) {
	*j.result = Publication{Name: j.result.Name, Dir: j.result.Dir, Status: Failed, Reason: err.Error(), Err: err}
}

func (j *job) warn(format string, args ...any) {
	j.result.Warnings = append(j.result.Warnings, fmt.Sprintf(format, args...))
}

// publishJobs leaves each job's outcome in its result.
func (c *Client) publishJobs(ctx context.Context, jobs []*job, opts PublishOptions) {
	r := &run{client: c, opts: opts, jobs: jobs, byRepository: map[string]*job{}}
	for _, j := range jobs {
		repository, err := c.repositoryOf(opts.Registry, j.result.Name)
		if err != nil {
			j.fail(err)
			continue
		}

		j.repository = repository
		r.byRepository[repository.location] = j
	}

	r.each(ctx, r.plan)
	r.refuseUnmet(ctx)
	r.pushInOrder(ctx)
	r.confirm(ctx)
	r.warnUnconfirmed()
	r.each(ctx, r.finish)
}

// each takes every job that has not failed through a step, several at once.
func (r *run) each(ctx context.Context, step func(context.Context, *job) error) {
	var group errgroup.Group
	group.SetLimit(parallelPublishes)
	for _, j := range r.jobs {
		group.Go(func() error {
			r.do(ctx, j, step)
			return nil
		})
	}

	_ = group.Wait() // failures are in the jobs
}

func (r *run) do(ctx context.Context, j *job, step func(context.Context, *job) error) {
	if j.failed() {
		return
	}
	if remote, ok := j.repository.store.(remoteStore); ok && !r.opts.DryRun {
		ctx = remote.asWriter(ctx)
	}

	err := ctx.Err()
	if err == nil {
		err = step(ctx, j)
	}
	if err != nil {
		j.fail(err)
	}
}

func (r *run) plan(ctx context.Context, j *job) error {
	bundle, err := j.load()
	if err != nil {
		return err
	}
	if err := checkPublishable(bundle, j.result.Dir, r.opts.Registry); err != nil {
		return err
	}
	if err := checkHiddenText(bundle, r.opts.AllowHiddenText, j.result); err != nil {
		return err
	}

	requirements, err := r.opts.requirementsOf(bundle, j.result.Dir)
	if err != nil {
		return err
	}

	j.bundle, j.result.Set = bundle, bundle.IsSet()
	j.result.Repository, j.result.Hash, j.result.LeftOut = j.repository.location, bundle.Hash(), bundle.LeftOut
	for _, file := range bundle.Files {
		j.result.Files = append(j.result.Files, file.Path)
	}

	if err := r.choose(ctx, j); err != nil {
		return err
	}

	if j.result.Status == Published {
		j.needs, err = r.needsOf(ctx, bundle.Folder, requirements)
	} else if r.opts.Key == nil {
		j.bundle = nil // an unchanged tree need not stay in memory
	}
	return err
}

// choose sets the job's version, and the status that it has if all goes well.
func (r *run) choose(ctx context.Context, j *job) error {
	published, err := j.repository.Versions(ctx)
	if r.opts.DryRun && j.repository.mayBeNew(ctx, err) {
		j.warn("%s is either new or hidden from you; this dry run takes it as new", j.repository.location)
	} else if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}

	provenance := func() Provenance { return r.provenanceOf(ctx, j) }
	version, existing, err := j.repository.chooseVersion(ctx, published, j.bundle, j.result.Hash, provenance, r.opts)
	if err != nil {
		return err
	}

	j.result.Version = version
	if existing != nil {
		j.result.Status, j.result.Digest = Unchanged, existing.Manifest
		j.result.Provenance, j.result.Uncommitted = existing.Provenance, false
		j.existing = existing
		j.yanked = slices.ContainsFunc(published, func(v Version) bool { return v.Version == version && v.Yanked })
		return nil
	}

	j.result.Status = Published
	if r.opts.FindGains {
		noteGains(ctx, j, published)
	}
	return r.refuseStaleCopy(ctx, j, published)
}

func (r *run) finish(ctx context.Context, j *job) error {
	result := j.result
	if r.opts.Key != nil {
		if err := j.repository.sign(ctx, j.bundle, r.opts, result); err != nil {
			return fmt.Errorf("%s %s is in the registry, but signing it failed: %w", result.Name, result.Version, err)
		}
	}

	if r.opts.EvaluationOf != nil {
		if err := r.attachEvaluation(ctx, j); err != nil {
			j.warn("the evaluation of %s %s was not attached: %v", result.Name, result.Version, err)
		}
	}

	if !r.opts.DryRun {
		if err := j.repository.updateCatalog(ctx, j.existing); err != nil {
			j.warn("%s", j.repository.catalogWarning(err))
		}
	}

	if result.Status == Unchanged {
		warnYanked(j)
	} else {
		warnProblems(j)
		warnOutside(j)
	}
	return nil
}

func warnYanked(j *job) {
	name, version := j.result.Name, j.result.Version

	if j.yanked {
		j.warn("%s %s stays yanked; bring it back with: shelf yank %s --undo", name, version, text.ShellWord(j.repository.location+"@"+version))
	}
}

func warnProblems(j *job) {
	for _, problem := range j.bundle.Problems {
		j.warn("%s", problemWithPath(j.result.Dir, problem))
	}

	declared, err := parseVersion(j.bundle.Version)
	if err == nil && declared.GreaterThan(versionOf(j.result.Version)) {
		j.warn("%s becomes %s, though its frontmatter says %s", j.result.Name, j.result.Version, declared)
	}
}
