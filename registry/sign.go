package registry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry/internal/cosign"
	"github.com/shelf-skills/shelf/skill"
)

const maxBundleSize = 256 << 10

// A Signature claims to sign one manifest. Anyone who can write to the
// repository can add one, so it means nothing until it is verified.
type Signature struct {
	KeyHint string // the [PublicKey.Hint] that it claims, which is not itself signed
	bundle  *cosign.Bundle
}

// Verify reports whether key made the signature. That binds the manifest's
// digest, and neither its repository nor its tag.
func (s Signature) Verify(key *PublicKey) bool { return s.bundle != nil && s.bundle.Verify(key.key) }

// Signatures lists a manifest's cosign signatures. It leaves out attestations
// and whatever is damaged or is about another manifest.
func (r *Repository) Signatures(ctx context.Context, manifestDigest string) ([]Signature, error) {
	if !validDigest(manifestDigest) {
		return nil, badReference(r.location+"@"+manifestDigest, "a digest is sha256: and 64 lower-case hex digits")
	}

	subject := digest.Digest(manifestDigest)
	referrers, err := r.store.referrers(ctx, subject)
	if err != nil {
		return nil, err
	}

	var signatures []Signature
	for _, referrer := range referrers {
		// Some writers list a referrer under its config's type, or under none.
		if !slices.Contains([]string{cosign.BundleType, ocispec.MediaTypeEmptyJSON, plainConfigType, ""}, referrer.ArtifactType) {
			continue
		}

		data, err := r.bundle(ctx, referrer.Digest)
		if err != nil && !isDamaged(err) {
			return nil, err
		}
		if bundle := cosign.Parse(data, subject); err == nil && bundle != nil {
			signatures = append(signatures, Signature{KeyHint: bundle.Material.PublicKey.Hint, bundle: bundle})
		}
	}

	return signatures, nil
}

// isDamaged reports whether err means that one referrer is bad, rather than that the
// registry failed. A bad referrer must not hide the good ones.
func isDamaged(err error) bool {
	return errors.Is(err, ErrNotFound) || fault.Is(err, fault.DigestMismatch, fault.NotASkill, fault.BadReference, fault.Limit)
}

// bundle returns nothing for a referrer of another kind.
func (r *Repository) bundle(ctx context.Context, referrer digest.Digest) ([]byte, error) {
	manifest, _, err := r.document(ctx, referrer.String())
	if err != nil || len(manifest.Layers) != 1 {
		return nil, err
	}

	layer := manifest.Layers[0]
	isBundle := layer.MediaType == cosign.BundleType || manifest.Annotations[typeAnnotation] == cosign.BundleType
	if !isBundle || layer.Size > maxBundleSize {
		return nil, nil
	}
	return r.blob(ctx, layer.Digest, maxBundleSize)
}

// sign adds a signature to a publication, unless the key has signed it before.
func (r *Repository) sign(ctx context.Context, bundle *skill.Bundle, opts PublishOptions, result *Publication) error {
	public := opts.Key.public()
	result.Key = public.Hint()
	if result.Status == Unchanged {
		signatures, err := r.Signatures(ctx, result.Digest)
		if err != nil || slices.ContainsFunc(signatures, func(s Signature) bool { return s.Verify(public) }) {
			return err
		}
		if err := r.checkBeforeSigning(ctx, bundle, result); err != nil {
			return err
		}
	}

	result.Signed = true
	if opts.DryRun {
		return nil
	}

	data, _, err := r.store.manifest(ctx, result.Digest)
	if err != nil {
		return err
	}

	subject := newBlob(ocispec.MediaTypeImageManifest, data)
	digestErr := r.verify(data, digest.Digest(result.Digest))
	parseErr := json.Unmarshal(data, &struct{ MediaType *string }{&subject.MediaType})
	if err := errors.Join(digestErr, parseErr); err != nil {
		return err
	}
	if data, err = cosign.Sign(opts.Key.key, subject.Digest); err != nil {
		return err
	}

	layer, empty := newBlob(cosign.BundleType, data), emptyBlob()
	notes := map[string]string{"dev.sigstore.bundle.content": "dsse-envelope", "dev.sigstore.bundle.predicateType": cosign.PredicateType}
	if data, err = json.Marshal(ocispec.Manifest{
		Versioned:    specs.Versioned{SchemaVersion: 2},
		MediaType:    ocispec.MediaTypeImageManifest,
		ArtifactType: cosign.BundleType,
		Config:       empty.Descriptor,
		Layers:       []ocispec.Descriptor{layer.Descriptor},
		Subject:      &subject.Descriptor,
		Annotations:  notes,
	}); err != nil {
		return err
	}

	manifest := newBlob(ocispec.MediaTypeImageManifest, data)
	manifest.ArtifactType = cosign.BundleType
	return writeAccepted(manifest, func(form blob) error {
		return r.store.attach(ctx, []blob{layer, empty}, form, subject.Digest)
	})
}

// checkBeforeSigning verifies that the published artifact really holds the author's
// files. Someone else could have put one there that only claims the same hash.
func (r *Repository) checkBeforeSigning(ctx context.Context, bundle *skill.Bundle, result *Publication) error {
	release, err := r.Release(ctx, result.Digest)
	if err != nil {
		return err
	}

	stored, err := r.Pull(ctx, release.Layer, bundle.Folder)
	if err != nil {
		return err
	}
	if stored.Hash() != result.Hash || release.Name != bundle.Folder || release.Version != result.Version {
		return fault.New(fault.FalseClaim, "the files, name or version in %s differ from yours", r.location).
			WithHint(newVersionHint)
	}
	return nil
}
