package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// maxParts bounds the blobs or the manifests that one copied manifest may name.
const maxParts = 64

// copyManifest copies a manifest and all that it names, unchanged. tag may be empty.
func (j *copyJob) copyManifest(ctx context.Context, id, tag string) error {
	if j.dryRun {
		return nil
	}

	manifest, parsed, err := j.From.rawManifest(ctx, id)
	if err != nil {
		return err
	}

	for _, child := range parsed.Manifests {
		if tag == "" {
			return notSkill(formatReference(j.From.location, id), "it is an index inside another manifest")
		}
		if err := j.copyManifest(ctx, child.Digest.String(), ""); err != nil {
			return err
		}
	}

	blobs, err := j.From.blobsOf(ctx, parsed)
	if err != nil {
		return err
	}
	if tag == "" {
		return j.to.store.attach(ctx, blobs, manifest, manifest.Digest)
	}

	_, err = j.to.store.push(ctx, blobs, manifest, tag)
	if errors.Is(err, ocilayout.ErrTagTaken) {
		return fault.New(fault.VersionExists, "another publisher took %s meanwhile", formatReference(j.to.location, tag)).WithHint("run it again")
	}
	return err
}

// rawManifest reads a manifest by its digest, as bytes and as a document.
func (r *Repository) rawManifest(ctx context.Context, id string) (blob, *document, error) {
	where := formatReference(r.location, id)
	if !validDigest(id) {
		return blob{}, nil, badReference(where, "a digest is sha256: and 64 lower-case hex digits")
	}

	data, _, err := r.store.manifest(ctx, id)
	if err != nil {
		return blob{}, nil, err
	}
	if err := r.verify(data, digest.Digest(id)); err != nil {
		return blob{}, nil, err
	}

	var parsed document
	if err := json.Unmarshal(data, &parsed); err != nil {
		return blob{}, nil, notSkill(where, "its manifest is not readable JSON")
	}
	if len(parsed.Manifests)+len(parsed.Layers) > maxParts {
		return blob{}, nil, fault.New(fault.Limit, "%s has more than the limit of %d parts", where, maxParts)
	}

	usualType := ocispec.MediaTypeImageManifest
	if len(parsed.Manifests) > 0 {
		usualType = ocispec.MediaTypeImageIndex
	}

	manifest := newBlob(cmp.Or(parsed.MediaType, usualType), data)
	manifest.ArtifactType = parsed.ArtifactType
	return manifest, &parsed, nil
}

// blobsOf downloads a manifest's layers and config. An index has none.
func (r *Repository) blobsOf(ctx context.Context, manifest *document) ([]blob, error) {
	if len(manifest.Manifests) > 0 {
		return nil, nil
	}

	var blobs []blob
	room := int64(maxLayerSize + maxMetadataSize)
	for _, described := range append(manifest.Layers, manifest.Config) {
		data, err := r.blob(ctx, described.Digest, room)
		if err != nil {
			return nil, err
		}

		room = max(room-int64(len(data)), 1)
		blobs = append(blobs, newBlob(described.MediaType, data))
	}
	return blobs, nil
}

// copyReferrers copies the signatures and attestations that the copy lacks.
func (j *copyJob) copyReferrers(ctx context.Context) error {
	subject := digest.Digest(j.Manifest)
	referrers, err := j.From.store.referrers(ctx, subject)
	if err != nil || len(referrers) == 0 {
		return err
	}

	copied, err := j.to.store.referrers(ctx, subject)
	if err != nil && !j.isAbsent(ctx, err) {
		return err
	}

	for _, referrer := range referrers {
		if slices.ContainsFunc(copied, func(d ocispec.Descriptor) bool { return d.Digest == referrer.Digest }) {
			continue
		}

		switch err := j.copyManifest(ctx, referrer.Digest.String(), ""); {
		case err == nil:
			j.result.Status = Published
		case isDamaged(err):
			j.warn("%s: left out a damaged signature or attachment: %v", j.Name, err)
		default:
			return err
		}
	}
	return nil
}

// copyNotes copies what the publisher has said since: a deprecation, and the evaluations
// and yanks of every version that the copy holds, not only of the locked one.
func (j *copyJob) copyNotes(ctx context.Context) error {
	tags, err := j.From.store.tags(ctx)
	if err != nil {
		return err
	}

	held, err := j.to.store.tags(ctx)
	if err != nil && !j.isAbsent(ctx, err) {
		return err
	}

	if slices.Contains(tags, deprecationTag) {
		if _, err := j.copyNote(ctx, deprecationType, deprecationTag); err != nil {
			return err
		}
	}

	for _, tag := range tags {
		version, isEvaluation := strings.CutPrefix(tag, evaluationPrefix)
		if !isEvaluation || !slices.Contains(held, version) {
			continue
		}
		if _, err := j.copyNote(ctx, evaluationType, tag); err != nil {
			return err
		}
	}

	for _, tag := range tags {
		version, isYank := strings.CutPrefix(tag, yankPrefix)
		if !isYank || !slices.Contains(held, version) {
			continue
		}

		fields, err := j.copyNote(ctx, yankType, tag)
		if err != nil {
			return err
		}
		if fields[yankedAnnotation] != "true" || j.dryRun {
			continue
		}

		if err := j.to.flag(ctx); err != nil {
			return err
		}
		if version == j.Version {
			j.warn("%s %s is yanked, and so is its copy", j.Name, version)
		}
	}
	return nil
}

// copyNote returns the note's fields, or nil if the tag names something else.
func (j *copyJob) copyNote(ctx context.Context, kind, tag string) (map[string]string, error) {
	fields, err := j.From.note(ctx, kind, tag)
	if err != nil || fields == nil {
		return nil, err
	}

	delete(fields, typeAnnotation) // the copy's registry decides which form it takes
	note, err := newNote(kind, fields)
	if err != nil {
		return nil, err
	}
	if _, same := j.to.tagged(ctx, tag, note); same {
		return fields, nil
	}

	j.result.Status = Published
	if j.dryRun {
		return fields, nil
	}
	return fields, j.to.setNote(ctx, note, tag)
}
