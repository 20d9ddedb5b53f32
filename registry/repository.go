package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

const (
	maxMetadataSize = 4 << 20
	maxLayerSize    = skill.MaxSize + 32<<20 // files that do not compress, and their tar headers
)

// A Repository holds the versions of one skill. It is safe for concurrent use.
type Repository struct {
	location string
	store    store
}

// A Version is a tag that spells a whole semantic version.
type Version struct {
	Version string // without a leading v
	Tag     string
	Yanked  bool   // its publisher withdrew it, though it can still be pulled
	Reason  string // why, on one line

	Deprecation Deprecation // the skill's, so the same in every version

	Recalled  bool // it was yanked as harmful, so even a lock may not keep it
	Evaluated bool // [Repository.Evaluation] may have a result for it
}

// versionOf returns nil for a tag that moves, such as latest or 1.2.
func versionOf(tag string) *semver.Version {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
	if err != nil {
		return nil
	}
	return version
}

// Versions lists the repository's versions, newest first, the yanked too. Of the
// tags 1.2.3 and v1.2.3 it keeps the first.
func (r *Repository) Versions(ctx context.Context) ([]Version, error) {
	tags, err := r.store.tags(ctx)
	if err != nil {
		return nil, err
	}

	type parsed struct {
		version *semver.Version
		tag     string
	}

	var found []parsed
	for _, tag := range tags {
		if version := versionOf(tag); version != nil && validTag(tag) {
			found = append(found, parsed{version, tag})
		}
	}

	slices.SortFunc(found, func(a, b parsed) int { return cmp.Or(b.version.Compare(a.version), strings.Compare(a.tag, b.tag)) })
	found = slices.CompactFunc(found, func(a, b parsed) bool { return a.version.Equal(b.version) })
	versions := make([]Version, len(found))
	for i, each := range found {
		versions[i] = Version{Version: each.version.String(), Tag: each.tag}
	}

	markEvaluated(versions, tags)
	if err := r.readDeprecation(ctx, versions, tags); err != nil {
		return nil, err
	}
	return versions, r.readYanks(ctx, versions, tags)
}

// Pull downloads and unpacks the layer of a [Release]. name is as for [skill.Unpack].
func (r *Repository) Pull(ctx context.Context, layerDigest, name string) (*skill.Bundle, error) {
	data, err := r.blob(ctx, digest.Digest(layerDigest), maxLayerSize)
	if err != nil {
		return nil, err
	}
	return skill.Unpack(data, name)
}

func (r *Repository) blob(ctx context.Context, id digest.Digest, limit int64) ([]byte, error) {
	if !validDigest(id.String()) {
		return nil, badReference(r.location+"@"+id.String(), "a digest is sha256: and 64 lower-case hex digits")
	}

	data, err := r.store.blob(ctx, id, limit)
	if err != nil {
		return nil, err
	}
	return data, r.verify(data, id)
}

func (r *Repository) verify(data []byte, want digest.Digest) error {
	if got := digest.FromBytes(data); got != want {
		return fault.New(fault.DigestMismatch, "%s@%s arrived with the digest %s", r.location, want, got).
			WithHint("try again; if it stays so, the registry's copy is damaged or was tampered with")
	}
	return nil
}
