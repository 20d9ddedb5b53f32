package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/skill"
)

const firstVersion = "0.1.0"

// parseVersion reads a version that can be a tag, completing 1.10 to 1.10.0.
func parseVersion(s string) (*semver.Version, error) {
	version, err := semver.NewVersion(s)
	if err == nil && version.Metadata() != "" {
		return nil, fault.New("bad_version", "the version %s has build metadata, which a tag cannot hold", s).WithHint("leave out +%s", version.Metadata())
	}
	if err != nil || !validTag(version.String()) || versionOf(version.String()) == nil {
		return nil, fault.New("bad_version", "%q is not a version", s).WithHint("write it like 1.2.0 or 2.0.0-rc.1")
	}
	return version, nil
}

// chooseVersion returns the version that the content goes by, and its release if
// that is published already.
func (r *Repository) chooseVersion(ctx context.Context, bundle *skill.Bundle, hash string, opts PublishOptions) (string, *Release, error) {
	published, err := r.Versions(ctx)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", nil, err
	}
	declared := bundle.Version
	if _, err := semver.NewVersion(declared); err != nil {
		declared = "" // the skill's problems say so
	}
	stated := cmp.Or(opts.Version, declared)
	if len(published) > 0 && (opts.Bump != "" || stated == "") {
		// A pre-release from a branch must not turn the stable content into the next major version.
		if i := slices.IndexFunc(published, Version.stable); i > 0 {
			if release, err := r.releaseWith(ctx, published[i].Tag, bundle.Folder, hash); err != nil || release != nil {
				return published[i].Version, release, err
			}
		}
		return r.versionAfter(ctx, published[0], bundle.Folder, hash, opts.Bump)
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
	release, err := r.releaseWith(ctx, published[i].Tag, bundle.Folder, hash)
	if err == nil && release == nil {
		err = immutable(bundle.Folder, version)
	}
	return version, release, err
}

func (v Version) stable() bool { return versionOf(v.Version).Prerelease() == "" }

func (r *Repository) versionAfter(ctx context.Context, highest Version, name, hash, bump string) (string, *Release, error) {
	if release, err := r.releaseWith(ctx, highest.Tag, name, hash); err != nil || release != nil {
		return highest.Version, release, err
	}
	switch last := versionOf(highest.Version); bump {
	case "major":
		return last.IncMajor().String(), nil, nil
	case "minor":
		return last.IncMinor().String(), nil, nil
	case "patch":
		return last.IncPatch().String(), nil, nil
	}
	return "", nil, fault.New("version_exists", "%s differs from the published %s, and states no version", name, highest.Version).WithHint(newVersionHint)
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

func immutable(name, version string) error {
	return fault.New("version_exists", "%s %s is already published with other content, and a version never changes", name, version).WithHint(newVersionHint)
}
