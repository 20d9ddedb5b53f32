package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

const firstVersion = "0.1.0"

// parseVersion reads a version that can be a tag, completing 1.10 to 1.10.0.
func parseVersion(s string) (*semver.Version, error) {
	version, err := semver.NewVersion(s)
	if err == nil && version.Metadata() != "" {
		return nil, fault.New(fault.BadVersion, "the version %s has build metadata, which a tag cannot hold", s).
			WithHint("leave out +%s", version.Metadata())
	}
	if err != nil || !validTag(version.String()) || versionOf(version.String()) == nil {
		return nil, fault.New(fault.BadVersion, "%q is not a version", s).WithHint("write it like 1.2.0 or 2.0.0-rc.1")
	}
	return version, nil
}

// chooseVersion returns the version to publish the content as, and its release if that
// content is already published.
func (r *Repository) chooseVersion(ctx context.Context, published []Version, bundle *skill.Bundle, hash string, provenance func() Provenance, opts PublishOptions) (string, *Release, error) {
	declared := bundle.Version
	if _, err := semver.NewVersion(declared); err != nil {
		declared = "" // the skill's problems say so
	}

	stated := cmp.Or(opts.Version, declared)

	if len(published) > 0 && (opts.Bump != "" || stated == "") {
		for _, head := range latestVersions(published) {
			release, err := r.releaseOfBundle(ctx, head, bundle, hash, provenance)
			if err != nil || release != nil {
				return head.Version, release, err
			}
		}

		if opts.Bump == "" {
			return "", nil, fault.New(fault.VersionExists, "%s differs from the published %s, and states no version", bundle.Folder, published[0].Version).
				WithHint(newVersionHint)
		}
		stated = bumpedVersion(published, declared, opts.Bump)
	}

	parsed, err := parseVersion(cmp.Or(stated, firstVersion))
	if err != nil {
		return "", nil, err
	}

	version := parsed.String()
	i := slices.IndexFunc(published, func(v Version) bool { return v.Version == version })
	if i < 0 {
		return version, nil, nil
	}

	release, err := r.releaseOfBundle(ctx, published[i], bundle, hash, provenance)
	if err == nil && release == nil {
		err = versionExistsError(bundle.Folder, version)
		if opts.Bump != "" {
			err = fault.New(fault.VersionExists, "%w", err).
				WithHint("raise the pre-release in its frontmatter, or choose a version with --version VERSION")
		}
	}
	return version, release, err
}

func (v Version) stable() bool { return versionOf(v.Version).Prerelease() == "" }

// latestVersions returns the highest stable version, and the highest pre-release if
// that is above it.
func latestVersions(published []Version) []Version {
	if i := slices.IndexFunc(published, Version.stable); i > 0 {
		return []Version{published[i], published[0]}
	}
	return published[:1]
}

// releaseOf turns 2.0.0-rc.1 into 2.0.0.
func releaseOf(v *semver.Version) *semver.Version {
	return semver.New(v.Major(), v.Minor(), v.Patch(), "", "")
}

// bumpedVersion is the version that a bump gives changed content: the highest stable
// one with a part raised, unless the frontmatter declares one that goes further.
// Yanked versions count, since their numbers can never be used again.
func bumpedVersion(published []Version, declared, part string) string {
	head := latestVersions(published)[0]
	next := increment(versionOf(head.Version), part)

	wanted, err := semver.NewVersion(declared)
	if err != nil {
		return next.String()
	}

	// A declared pre-release stays one. Once it is published, only a bump of a
	// stable version may step to its release.
	taken := slices.ContainsFunc(published, func(v Version) bool { return v.Version == wanted.String() })
	leadsToNext := releaseOf(wanted).Equal(next)
	stepsToRelease := taken && head.stable()
	if wanted.GreaterThan(next) || (leadsToNext && !stepsToRelease) {
		return declared
	}
	return next.String()
}

// increment raises one part of a version. A pre-release becomes its release, whatever
// the part.
func increment(v *semver.Version, part string) *semver.Version {
	switch {
	case v.Prerelease() != "":
		return releaseOf(v)
	case part == "major":
		return new(v.IncMajor())
	case part == "minor":
		return new(v.IncMinor())
	default:
		return new(v.IncPatch())
	}
}

// releaseWith returns the release at a tag if it has that content hash, else nil.
func (r *Repository) releaseWith(ctx context.Context, tag, name, hash string) (*Release, error) {
	release, err := r.Release(ctx, tag)
	if err != nil {
		return nil, err
	}

	if release.Hash == "" { // another tool wrote it
		bundle, err := r.Pull(ctx, release.Layer, name)
		if err != nil {
			return nil, err
		}
		release.Hash = bundle.Hash()
	}

	if release.Hash != hash {
		return nil, nil
	}
	return release, nil
}

const newVersionHint = "publish a new version with --bump patch or --version VERSION"

func versionExistsError(name, version string) error {
	return fault.New(fault.VersionExists, "%s %s is already published with other content, and a version never changes", name, version).
		WithHint(newVersionHint)
}
