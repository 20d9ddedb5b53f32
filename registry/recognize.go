package registry

import (
	"context"

	"github.com/opencontainers/go-digest"
	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/skill"
)

// Docker Hub counts each GET of a manifest against a small allowance, and no HEAD.
// Artifacts and notes are reproducible, so a digest is enough to know one again.

// tagged reports whether the tag is known to name the manifest, in either of its
// forms, and under which digest.
func (r *Repository) tagged(ctx context.Context, tag string, manifest blob) (digest.Digest, bool) {
	remote, ok := r.store.(remoteStore)
	if !ok {
		_, id, err := r.store.manifest(ctx, tag)
		return id, err == nil && eitherFormIs(manifest, id)
	}

	var id digest.Digest
	err := remote.do(ctx, tag, func(repository oras.Repository) error {
		found, err := repository.Resolve(ctx, tag)
		id = found.Digest
		return err
	})
	return id, err == nil && eitherFormIs(manifest, id)
}

// mayCountPulls is false for a folder and for shelf serve, where reading is cheaper than packing.
func (r *Repository) mayCountPulls() bool {
	remote, ok := r.store.(remoteStore)
	return ok && remote.client.served.Kind(remote.host) == ""
}

// releaseOfBundle returns a version's release if it has the bundle's content, else nil.
// It downloads the manifest only if that is not the one that the bundle would get.
func (r *Repository) releaseOfBundle(ctx context.Context, version Version, bundle *skill.Bundle, hash string, provenance func() Provenance) (*Release, error) {
	if !r.mayCountPulls() {
		return r.releaseWith(ctx, version.Tag, bundle.Folder, hash)
	}

	built, err := newArtifact(bundle, version.Version, provenance())
	if err != nil {
		return nil, err
	}

	id, same := r.tagged(ctx, version.Tag, built.manifest)
	if !same {
		return r.releaseWith(ctx, version.Tag, bundle.Folder, hash)
	}

	return &Release{
		Name:        bundle.Folder,
		Version:     version.Version,
		Description: bundle.Description,
		Frontmatter: bundle.Frontmatter,
		Hash:        hash,
		Provenance:  provenance(),
		Requires:    bundle.Requires,
		Tokens:      index.Measure(bundle),
		Manifest:    id.String(),
		Layer:       built.layer.Digest.String(),
	}, nil
}
