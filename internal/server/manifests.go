package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	oci "cuelabs.dev/go/oci/ociregistry"
	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

const (
	dockerManifest = "application/vnd.docker.distribution.manifest.v2+json"
	dockerList     = "application/vnd.docker.distribution.manifest.list.v2+json"
)

// clientError returns an error to send to the client. status is used only if the
// protocol defines none for code.
func clientError(status int, code, format string, args ...any) error {
	return oci.NewHTTPError(oci.NewError(fmt.Sprintf(format, args...), code, nil), status, nil, nil)
}

func invalidManifest(format string, args ...any) error {
	return clientError(http.StatusBadRequest, oci.ErrManifestInvalid.Code(), format, args...)
}

func versionExistsError(repository, tag string) error {
	return clientError(http.StatusConflict, "TAG_IMMUTABLE", "%s:%s is published, and a version never changes: publish a new one, or yank it", repository, tag)
}

// versionIn returns the version that a tag stands for, or "". A catalog's tags are names.
func versionIn(repository, tag string) string {
	version := strings.TrimPrefix(tag, "v")
	if _, err := semver.StrictNewVersion(version); err != nil || isCatalog(repository) {
		return ""
	}
	return version
}

func parseManifest(data []byte, mediaType string) (ocilayout.Manifest, error) {
	var manifest ocilayout.Manifest
	image := mediaType == ocispec.MediaTypeImageManifest || mediaType == dockerManifest
	switch err := json.Unmarshal(data, &manifest); {
	case !image && mediaType != ocispec.MediaTypeImageIndex && mediaType != dockerList:
		return manifest, invalidManifest("%q is not the type of a manifest or an index", mediaType)
	case err != nil:
		return manifest, invalidManifest("%v", err)
	case manifest.SchemaVersion != 2:
		return manifest, invalidManifest("schemaVersion must be 2")
	case manifest.MediaType != "" && manifest.MediaType != mediaType:
		return manifest, invalidManifest("it says that it is %q, and was sent as %q", manifest.MediaType, mediaType)
	case image != (manifest.Config != nil), image && len(manifest.Manifests) > 0, !image && len(manifest.Layers) > 0:
		return manifest, invalidManifest("a manifest has a config and layers, and an index has manifests")
	}

	return manifest, nil
}

// storedElsewhere reports a non-distributable layer, which clients do not push.
func storedElsewhere(part oci.Descriptor) bool {
	return strings.HasPrefix(part.MediaType, "application/vnd.oci.image.layer.nondistributable.") ||
		strings.HasPrefix(part.MediaType, "application/vnd.docker.image.rootfs.foreign.")
}

func checkParts(layout ocilayout.Layout, parts []oci.Descriptor) error {
	for _, part := range parts {
		if part.Digest.Validate() != nil {
			return invalidManifest("%q is not a digest", part.Digest)
		}

		if storedElsewhere(part) {
			continue
		}

		size, err := layout.BlobSize(part.Digest)
		if err != nil {
			return orUnknown(err, fmt.Errorf("%w: %s", oci.ErrManifestBlobUnknown, part.Digest))
		}
		if size != part.Size {
			return invalidManifest("%s has %d bytes, not %d", part.Digest, size, part.Size)
		}
	}
	return nil
}

func (f *folder) PushManifest(ctx context.Context, repository, tag string, data []byte, mediaType string) (oci.Descriptor, error) {
	layout, self := f.layout(repository), oci.Descriptor{MediaType: mediaType, Digest: manifestAlgorithm(ctx).FromBytes(data), Size: int64(len(data))}
	manifest, err := parseManifest(data, mediaType)
	if err != nil {
		return self, err
	}

	for _, child := range manifest.Manifests {
		if _, err := f.ResolveManifest(ctx, repository, child.Digest); err != nil {
			return self, fmt.Errorf("%w: %q", oci.ErrManifestBlobUnknown, child.Digest)
		}
	}

	if err := checkParts(layout, manifest.Parts()); err != nil {
		return self, err
	}
	if _, err := layout.CopyBlob(self.Digest, bytes.NewReader(data)); err != nil {
		return self, err
	}

	version := versionIn(repository, tag)
	return self, f.edit(ctx, repository, func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		// Garbage collection may have removed a part since the first check.
		if err := checkParts(layout, append(manifest.Parts(), self)); err != nil {
			return nil, err
		}

		for _, entry := range entries {
			if entry.Digest == self.Digest && (tag == "" || entry.Tag == tag) {
				return entries, nil
			}
			if entry.Digest != self.Digest && version != "" && strings.TrimPrefix(entry.Tag, "v") == version {
				return nil, versionExistsError(repository, entry.Tag)
			}
		}

		entries = untag(repository, entries, tag)
		entries = slices.DeleteFunc(entries, func(e ocilayout.Entry) bool { return e.Digest == self.Digest && e.Tag == "" })
		entries = append(entries, ocilayout.Entry{Descriptor: self, Tag: tag})

		return entries, f.journal.pushed(ctx, repository, tag, self.Digest, manifest.Annotations)
	})
}

// untag removes a tag but keeps its manifest, since a lock may pin that digest. A
// catalog entry's manifest goes too, since nothing pins it.
func untag(repository string, entries []ocilayout.Entry, tag string) []ocilayout.Entry {
	i := slices.IndexFunc(entries, func(e ocilayout.Entry) bool { return e.Tag == tag })
	if tag == "" || i < 0 {
		return entries
	}

	former := entries[i].Descriptor
	entries = slices.Delete(entries, i, i+1)
	if isCatalog(repository) || slices.ContainsFunc(entries, func(e ocilayout.Entry) bool { return e.Digest == former.Digest }) {
		return entries
	}
	return append(entries, ocilayout.Entry{Descriptor: former})
}

func (f *folder) edit(ctx context.Context, repository string, change func([]ocilayout.Entry) ([]ocilayout.Entry, error)) error {
	if err := f.editor(repository).Edit(ctx, change); err != nil {
		return err
	}

	f.mu.Lock()
	delete(f.snapshots, repository)
	f.mu.Unlock()
	f.changed(repository)
	return nil
}

func (f *folder) DeleteTag(ctx context.Context, repository, tag string) error {
	manifest, err := f.ResolveTag(ctx, repository, tag)
	if err != nil {
		return err
	}
	if versionIn(repository, tag) != "" {
		return versionExistsError(repository, tag)
	}

	return f.edit(ctx, repository, func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		return untag(repository, entries, tag), f.journal.record(ctx, event{Action: "delete", Repository: repository, Tag: tag, Digest: manifest.Digest})
	})
}

func (f *folder) DeleteManifest(ctx context.Context, repository string, id oci.Digest) error {
	if _, err := f.ResolveManifest(ctx, repository, id); err != nil {
		return err
	}
	return f.edit(ctx, repository, func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		for _, entry := range entries {
			if entry.Digest == id && versionIn(repository, entry.Tag) != "" {
				return nil, versionExistsError(repository, entry.Tag)
			}
		}

		entries = slices.DeleteFunc(entries, func(e ocilayout.Entry) bool { return e.Digest == id })
		return entries, f.journal.record(ctx, event{Action: "delete", Repository: repository, Digest: id})
	})
}
