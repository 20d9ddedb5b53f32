package registry

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// lookupTimeout is how long the host of a required skill may hold up a publish.
const lookupTimeout = 15 * time.Second

// A need is all that a skill requires of one repository.
type need struct {
	repository *Repository
	written    []string // the requirements, as in the frontmatter
	ranges     []string // one version must meet them all
	refs       []string // digests, and tags that are not versions

	// What the repository held before this run. It is looked up at most once.
	available func() (availability, error)
}

// An availability says which versions a repository has, and whether any meets a need.
type availability struct {
	met      bool
	versions []Version
}

func (n need) String() string { return strings.Join(n.written, " and ") }

// needsOf groups a skill's requirements by repository.
func (r *run) needsOf(ctx context.Context, name string, requirements []skill.Requirement) ([]*need, error) {
	var needs []*need
	byLocation := map[string]*need{}

	for _, requirement := range requirements {
		repository, wanted, err := r.locate(requirement)
		if err != nil {
			return nil, fault.New(fault.UnmetRequirement, "%s requires %s: %w", name, requirement, err)
		}

		n := byLocation[repository.location]
		if n == nil {
			n = &need{repository: repository}
			n.available = sync.OnceValues(func() (availability, error) { return r.lookUp(ctx, n) })
			byLocation[repository.location] = n
			needs = append(needs, n)
		}

		n.add(requirement, wanted)
	}

	return needs, nil
}

func (r *run) locate(requirement skill.Requirement) (*Repository, Reference, error) {
	if requirement.Reference == "" {
		repository, err := r.client.repositoryOf(r.opts.Registry, requirement.Name)
		return repository, Reference{Range: requirement.Range}, err
	}

	wanted, err := ParseReference(requirement.Reference)
	if err != nil {
		return nil, wanted, err
	}

	repository, err := r.client.Repository(wanted.Repository)
	return repository, wanted, err
}

func (n *need) add(requirement skill.Requirement, wanted Reference) {
	n.written = append(n.written, requirement.String())

	switch version := versionOf(wanted.Tag); {
	case version != nil:
		n.ranges = append(n.ranges, version.String())
	case wanted.Tag != "":
		n.refs = append(n.refs, wanted.Tag)
	case wanted.Digest != "":
		n.refs = append(n.refs, wanted.Digest)
	case wanted.Range != "":
		n.ranges = append(n.ranges, wanted.Range)
	}
}

// allows reports whether a version meets every range. As in the solver, a pre-release
// needs an explicit range.
func (n need) allows(version string) bool {
	parsed := versionOf(version)
	if len(n.ranges) == 0 {
		return parsed.Prerelease() == ""
	}

	for _, versions := range n.ranges {
		constraint, err := semver.NewConstraint(versions)
		if err != nil || !constraint.Check(parsed) {
			return false
		}
	}
	return true
}

// lookUp asks a need's repository what it has. It fails only if the host cannot be
// asked.
func (r *run) lookUp(ctx context.Context, n *need) (availability, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()

	list, _ := r.lookups.LoadOrStore(n.repository.location, sync.OnceValues(func() ([]Version, error) {
		return n.repository.Versions(ctx)
	}))
	versions, err := list.(func() ([]Version, error))()
	if errors.Is(err, ErrNotFound) {
		return availability{}, nil
	}
	if err != nil {
		return availability{}, err
	}

	refs := n.refs
	if len(versions) == 0 && len(refs) == 0 {
		refs = []string{"latest"} // some tools tag nothing else
	}

	if len(refs) == 0 {
		usable := func(v Version) bool { return !v.Yanked && n.allows(v.Version) }
		return availability{slices.ContainsFunc(versions, usable), versions}, nil
	}

	for _, ref := range refs {
		release, err := n.repository.Release(ctx, ref)
		if errors.Is(err, ErrNotFound) || fault.Is(err, fault.NotASkill) {
			return availability{versions: versions}, nil
		}
		if err != nil {
			return availability{}, err
		}

		inRange := versionOf(release.Version) != nil && n.allows(release.Version)
		if len(n.ranges) > 0 && !inRange {
			return availability{versions: versions}, nil
		}
	}

	return availability{true, versions}, nil
}

// metBySibling reports whether this run adds a version that meets n.
func (r *run) metBySibling(n *need) bool {
	sibling := r.byRepository[n.repository.location]
	if sibling == nil || sibling.result.Status != Published {
		return false
	}
	return len(n.refs) == 0 && n.allows(sibling.result.Version)
}

// unmet returns an error if n is known to be met by neither this run nor its repository.
func (r *run) unmet(j *job, n *need) error {
	if r.metBySibling(n) {
		return nil
	}

	available, err := n.available()
	unknown := err != nil // warnUnconfirmed says so
	if unknown || available.met {
		return nil //nolint:nilerr // a host that cannot be asked draws a warning, not a refusal
	}

	name, location := j.result.Name, n.repository.location
	sibling := r.byRepository[location]
	if sibling != nil && sibling.failed() {
		return fault.New(fault.SiblingFailed, "it requires %s, which could not be published", n).
			WithHint("fix %s, and publish again", sibling.result.Dir)
	}

	var has []string
	if sibling != nil && sibling.result.Status == Published {
		has = append(has, sibling.result.Version+" (in this run)")
	}

	for _, v := range available.versions {
		if v.Yanked {
			v.Version += " (yanked)"
		}
		has = append(has, v.Version)
	}

	if len(has) == 0 {
		return fault.New(fault.UnmetRequirement, "%s requires %s, but there is no such skill at %s", name, n, location).
			WithHint("check the name in %s, or publish that skill first; --all publishes skills together", j.requirementsPlace())
	}

	return fault.New(fault.UnmetRequirement, "%s requires %s, but %s has only %s", name, n, location, text.Some(has, 5)).
		WithHint("correct %s, or first publish a version that fits", j.requirementsPlace())
}

// refuseUnmet fails each job that nobody could install.
func (r *run) refuseUnmet(ctx context.Context) {
	// Ask the registries concurrently. No job changes here, so each may read its siblings.
	r.each(context.WithoutCancel(ctx), func(_ context.Context, j *job) error {
		for _, n := range j.needs {
			if !r.metBySibling(n) {
				_, _ = n.available()
			}
		}
		return nil
	})

	// Repeat, since a job that fails may have been meeting another job's requirement.
	for again := true; again; {
		again = false
		for _, j := range r.jobs {
			if err := r.firstUnmet(j); err != nil {
				j.fail(err)
				again = true
			}
		}
	}
}

func (r *run) firstUnmet(j *job) error {
	if j.failed() {
		return nil
	}

	for _, n := range j.needs {
		if err := r.unmet(j, n); err != nil {
			return err
		}
	}
	return nil
}

// refuseFailedSibling checks a job again once the siblings before it are pushed.
func (r *run) refuseFailedSibling(j *job) error {
	for _, n := range j.needs {
		if !slices.Contains(j.after, r.byRepository[n.repository.location]) {
			continue
		}
		if err := r.unmet(j, n); err != nil {
			return err
		}
	}
	return nil
}

// warnUnconfirmed names each requirement of a published skill whose host could
// not be asked, or whose sibling in a cycle failed after the skill was written.
func (r *run) warnUnconfirmed() {
	for _, j := range r.jobs {
		if j.result.Status != Published {
			continue
		}

		for _, n := range j.needs {
			if r.metBySibling(n) {
				continue
			}

			available, err := n.available()
			if err != nil {
				j.warn("%s requires %s, which could not be checked: %v", j.result.Name, n, err)
			} else if !available.met {
				j.warn("%s requires %s, which failed after it; publish that to make it installable", j.result.Name, n)
			}
		}
	}
}
