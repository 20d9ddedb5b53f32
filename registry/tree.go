package registry

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/skill"
)

const parallelPublishes = 8

// PublishAll publishes the skills under dir, several at once and each after the
// siblings that it requires. It skips nested skills and duplicates. A skill that
// fails is reported with its Err and does not stop the others, except those
// whose requirement it leaves unmet.
func (c *Client) PublishAll(ctx context.Context, dir string, opts PublishOptions) ([]*Publication, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	tree, err := skill.OpenDir(dir)
	if err != nil {
		return nil, err
	}
	var results []*Publication
	var jobs []*job
	for _, found := range tree.Skills() {
		result := &Publication{Name: found.Folder, Dir: filepath.Join(dir, found.Dir)}
		results = append(results, result)
		switch {
		case found.Nested:
			result.Status, result.Reason = Skipped, "it is inside another skill"
		case found.DuplicateOf != "":
			result.Status, result.Reason = Skipped, "it has the same name as "+filepath.Join(dir, found.DuplicateOf)
		default:
			jobs = append(jobs, &job{Found: found, result: result, done: make(chan struct{})})
		}
	}
	if len(results) == 0 {
		return nil, fault.New("no_skills", "%s holds no %s", dir, skill.FileName).WithHint("start a skill with shelf new NAME")
	}
	order(jobs)
	c.runJobs(ctx, tree, jobs, opts)

	siblings := map[string]*Publication{}
	for _, job := range jobs {
		siblings[job.Folder] = job.result
	}
	for _, job := range jobs {
		c.warnUnmet(ctx, job.result, job.Requires, opts, siblings)
	}
	return results, ctx.Err()
}

type job struct {
	skill.Found
	result *Publication
	after  map[skill.Requirement]*job
	done   chan struct{}
}

// order makes each job wait for the siblings that it requires, except where that would close a cycle.
func order(jobs []*job) {
	byName, open := map[string]*job{}, map[*job]bool{}
	for _, job := range jobs {
		byName[job.Folder] = job
	}
	var visit func(*job)
	visit = func(j *job) {
		if j.after != nil {
			return
		}
		j.after, open[j] = map[skill.Requirement]*job{}, true
		for _, requirement := range j.Requires {
			if sibling := byName[requirement.Name]; sibling != nil && !open[sibling] {
				visit(sibling)
				j.after[requirement] = sibling
			}
		}
		delete(open, j)
	}
	for _, job := range jobs {
		visit(job)
	}
}

func (c *Client) runJobs(ctx context.Context, tree *skill.Tree, jobs []*job, opts PublishOptions) {
	slots, finished := make(chan struct{}, parallelPublishes), make(chan struct{})
	var workers sync.WaitGroup
	for _, job := range jobs {
		workers.Go(func() {
			for _, sibling := range job.after {
				<-sibling.done
			}
			slots <- struct{}{}
			if err := c.runJob(ctx, tree, job, opts); err != nil {
				*job.result = Publication{Name: job.result.Name, Dir: job.result.Dir, Status: Failed, Reason: err.Error(), Err: err}
			}
			<-slots
			close(job.done)
			finished <- struct{}{}
		})
	}
	for i := range jobs {
		if <-finished; opts.Progress != nil {
			opts.Progress(i+1, len(jobs))
		}
	}
	workers.Wait()
}

func (c *Client) runJob(ctx context.Context, tree *skill.Tree, job *job, opts PublishOptions) error {
	if err := errors.Join(ctx.Err(), job.Err); err != nil {
		return err
	}
	for _, requirement := range job.Requires {
		if sibling := job.after[requirement]; sibling != nil && sibling.result.Status == Failed && c.unmet(ctx, opts.Registry, requirement) {
			return fault.New("sibling_failed", "it requires %s, which could not be published", requirement).WithHint("fix %s, and publish again", sibling.result.Dir)
		}
	}
	bundle, err := tree.Load(job.Dir)
	if err != nil {
		return err
	}
	return c.publish(ctx, bundle, opts, job.result)
}

// warnUnmet only warns, since the sibling may be about to follow.
func (c *Client) warnUnmet(ctx context.Context, result *Publication, requires []skill.Requirement, opts PublishOptions, siblings map[string]*Publication) {
	for _, requirement := range requires {
		if sibling := siblings[requirement.Name]; result.Status != Published || requirement.Name == "" || sibling != nil && meets(sibling.Version, requirement) {
			continue
		}
		if c.unmet(ctx, opts.Registry, requirement) {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s requires %s, which is not in %s, and cannot be installed until it is", result.Name, requirement, opts.Registry))
		}
	}
}

// unmet reports whether the registry is known to lack a required sibling.
func (c *Client) unmet(ctx context.Context, registry string, requirement skill.Requirement) bool {
	repository, err := c.repositoryOf(registry, requirement.Name)
	if err != nil {
		return false
	}
	versions, err := repository.Versions(ctx)
	return (err == nil || errors.Is(err, ErrNotFound)) && !slices.ContainsFunc(versions, func(v Version) bool { return !v.Yanked && meets(v.Version, requirement) })
}

func meets(version string, requirement skill.Requirement) bool {
	parsed := versionOf(version)
	if parsed == nil || requirement.Range == "" {
		return parsed != nil && parsed.Prerelease() == "" // as in solving, where only a range admits a pre-release
	}
	constraint, err := semver.NewConstraint(requirement.Range)
	return err == nil && constraint.Check(parsed)
}
