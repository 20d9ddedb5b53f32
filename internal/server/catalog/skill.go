package catalog

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// isTransient reports whether err is a failure to reach the registry, rather than a
// fault in what it holds.
func isTransient(err error) bool {
	_, onDisk := errors.AsType[*fs.PathError](err)
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return onDisk || interrupted || fault.Is(err, fault.Network, fault.Timeout, fault.RateLimited, fault.RegistryFailed,
		fault.Unauthorized, fault.Credentials, fault.UntrustedCertificate)
}

func notFound(what string) error {
	return fault.New(fault.NotFound, "%s was %w", what, registry.ErrNotFound)
}

// open checks the name, which comes from a URL, before it becomes a path.
func (l *Library) open(repository string) (*reader, error) {
	location, inside := l.source.locate(repository)
	isCatalog := path.Base(repository) == registry.CatalogRepository
	validName := oras.Reference{Repository: repository}.ValidateRepository() == nil
	if !inside || isCatalog || !validName {
		return nil, notFound(repository)
	}

	opened, err := l.client.Repository(location)
	if err != nil {
		return nil, err
	}
	return &reader{name: repository, repository: opened, lastSeen: l.lastSeen}, nil
}

// Skill lists a repository's versions, yanked ones included, newest first. There
// is at least one. Here and below, what is missing wraps [registry.ErrNotFound].
func (l *Library) Skill(ctx context.Context, repository string) ([]registry.Version, error) {
	opened, err := l.open(repository)
	if err != nil {
		return nil, err
	}
	return versionsOf(ctx, opened, repository)
}

func versionsOf(ctx context.Context, opened *reader, repository string) ([]registry.Version, error) {
	versions, err := opened.Versions(ctx)
	if err == nil && len(versions) == 0 {
		return nil, notFound("a version of " + repository)
	}
	return versions, err
}

// Newest picks from [Library.Skill]'s list the version to show: the newest that is
// not yanked, and a pre-release only where there is no other.
func Newest(versions []registry.Version) registry.Version {
	usable := slices.DeleteFunc(slices.Clone(versions), func(v registry.Version) bool { return v.Yanked })
	if len(usable) == 0 {
		return versions[0]
	}

	stable := slices.IndexFunc(usable, func(v registry.Version) bool { return !IsPrerelease(v.Version) })
	return usable[max(stable, 0)]
}

// Release describes one version.
func (l *Library) Release(ctx context.Context, repository, version string) (*registry.Release, error) {
	opened, err := l.open(repository)
	if err != nil {
		return nil, err
	}

	versions, err := opened.Versions(ctx)
	if err != nil {
		return nil, err
	}

	i := slices.IndexFunc(versions, func(v registry.Version) bool { return v.Version == version })
	if i < 0 {
		return nil, notFound(repository + "@" + version)
	}
	return opened.Release(ctx, versions[i].Tag)
}

// Bundle returns one version's files. They are shared, and must not be changed.
func (l *Library) Bundle(ctx context.Context, repository, version string) (*skill.Bundle, error) {
	release, err := l.Release(ctx, repository, version)
	if err != nil {
		return nil, err
	}
	return l.bundle(ctx, bundleID{repository, release.Layer, release.Name})
}

// bundleID identifies a bundle. It includes the repository, so that naming another's layer reads nothing.
type bundleID struct{ repository, layer, name string }

func (l *Library) bundle(ctx context.Context, id bundleID) (*skill.Bundle, error) {
	if bundle := l.bundles.get(id); bundle != nil {
		return bundle, nil
	}

	bundle, err := l.pull(ctx, id)
	if err == nil {
		l.bundles.put(id, bundle)
	}
	return bundle, err
}

func (l *Library) pull(ctx context.Context, id bundleID) (*skill.Bundle, error) {
	opened, err := l.open(id.repository)
	if err != nil {
		return nil, err
	}
	return opened.Pull(ctx, id.layer, id.name)
}

// Evaluation returns the publisher's result for a version with that content, or the zero one.
func (l *Library) Evaluation(ctx context.Context, repository string, version registry.Version, hash string) (registry.Evaluation, error) {
	opened, err := l.open(repository)
	if err != nil {
		return registry.Evaluation{}, err
	}
	return opened.Evaluation(ctx, version, hash)
}

// Signatures lists the signatures of a release's manifest, unverified.
func (l *Library) Signatures(ctx context.Context, repository, manifestDigest string) ([]registry.Signature, error) {
	opened, err := l.open(repository)
	if err != nil {
		return nil, err
	}
	return opened.Signatures(ctx, manifestDigest)
}
