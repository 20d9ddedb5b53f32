package catalog

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// Locate returns the repository of this server that a requirement names, and what it
// wants there. from is the repository of the skill that has the requirement, and host
// is the name by which the server was reached. It fails for a skill on another host.
func (l *Library) Locate(host, from string, requirement skill.Requirement) (registry.Reference, bool) {
	if requirement.Reference == "" {
		sibling := path.Join(path.Dir(from), registry.RepositoryName(requirement.Name))
		return registry.Reference{Repository: sibling, Range: requirement.Range}, true
	}

	wanted, err := registry.ParseReference(requirement.Reference)
	if err != nil {
		return registry.Reference{}, false
	}

	named, repository, _ := strings.Cut(wanted.Repository, "/")
	location, _ := l.source.locate(repository)
	isUpstream := location == wanted.Repository // a replica shows its registry's skills
	if !strings.EqualFold(named, host) && !isUpstream {
		return registry.Reference{}, false
	}

	wanted.Repository = repository
	return wanted, true
}

// Dependants lists the readable skills whose summarized version requires repository.
// host is as for [Library.Locate].
func (l *Library) Dependants(host, repository string, canRead func(repository string) bool) []Summary {
	var dependants []Summary
	for _, summary := range l.current().sorted {
		needs := func(requirement skill.Requirement) bool {
			wanted, here := l.Locate(host, summary.Repository, requirement)
			return here && wanted.Repository == repository
		}

		if slices.ContainsFunc(summary.Requires, needs) && canRead(summary.Repository) {
			dependants = append(dependants, *summary)
		}
	}
	return dependants
}

// Choose returns the version that a new project would get, given all that is wanted
// of a repository: the newest that fits and is not yanked. Where only yanked ones
// fit it returns the newest of those, and where none does, the zero Version.
func (l *Library) Choose(ctx context.Context, repository string, wanted []registry.Reference) (registry.Version, error) {
	versions, err := l.Skill(ctx, repository)
	if err != nil {
		return registry.Version{}, err
	}

	fitting := slices.Clone(versions)
	for _, each := range wanted {
		fits, err := l.matcher(ctx, each)
		if err != nil {
			return registry.Version{}, err
		}
		fitting = slices.DeleteFunc(fitting, func(v registry.Version) bool { return !fits(v) })
	}

	if len(fitting) == 0 {
		return registry.Version{}, nil
	}

	usable := slices.IndexFunc(fitting, func(v registry.Version) bool { return !v.Yanked })
	return fitting[max(usable, 0)], nil
}

// matcher returns a test for the versions that a reference allows. As in the solver,
// a pre-release has to be asked for.
func (l *Library) matcher(ctx context.Context, wanted registry.Reference) (func(registry.Version) bool, error) {
	if pinned := wanted.Tag + wanted.Digest; pinned != "" {
		opened, err := l.open(wanted.Repository)
		if err != nil {
			return nil, err
		}

		release, err := opened.Release(ctx, pinned)
		if err != nil {
			return nil, err
		}
		return func(v registry.Version) bool { return v.Version == release.Version }, nil
	}

	if wanted.Range == "" {
		return func(v registry.Version) bool { return !IsPrerelease(v.Version) }, nil
	}

	constraint, err := semver.NewConstraint(wanted.Range)
	if err != nil {
		return nil, err
	}

	return func(v registry.Version) bool {
		parsed, err := semver.StrictNewVersion(v.Version)
		return err == nil && constraint.Check(parsed)
	}, nil
}

// IsPrerelease reports whether a published version is one, like 2.0.0-rc.1.
func IsPrerelease(version string) bool { return strings.Contains(version, "-") }
