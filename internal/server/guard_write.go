package server

import (
	"context"
	"errors"
	"io"
	"net/http"

	oci "cuelabs.dev/go/oci/ociregistry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

func mayWrite(ctx context.Context, repository, tag string) error {
	who := callerOf(ctx)
	if !allowed(who.canPublish, repository, tag) {
		return denied(ctx, repository)
	}
	if !validRepository(repository) {
		return clientError(http.StatusBadRequest, oci.ErrNameInvalid.Code(), "a name has at most %d characters, and no part index.json, oci-layout, blobs/sha256 or blobs/sha512", maxNameLength)
	}
	return nil
}

func denied(ctx context.Context, repository string) error {
	return loginOr(ctx, clientError(http.StatusForbidden, oci.ErrDenied.Code(), "the token %s may not publish this to %s", callerOf(ctx).name(), repository))
}

func (g guard) PushBlob(ctx context.Context, repository string, blob oci.Descriptor, body io.Reader) (oci.Descriptor, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return oci.Descriptor{}, err
	}
	return g.inner.PushBlob(ctx, repository, blob, body)
}

func (g guard) PushBlobChunked(ctx context.Context, repository string, chunkSize int) (oci.BlobWriter, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return nil, err
	}
	return g.inner.PushBlobChunked(ctx, repository, chunkSize)
}

func (g guard) PushBlobChunkedResume(ctx context.Context, repository, id string, offset int64, chunkSize int) (oci.BlobWriter, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return nil, err
	}
	return g.inner.PushBlobChunkedResume(ctx, repository, id, offset, chunkSize)
}

// errNotMounted makes the server begin an upload instead, as the protocol asks.
var errNotMounted = errors.New("there is no such blob to mount")

func (g guard) MountBlob(ctx context.Context, from, to string, id oci.Digest) (oci.Descriptor, error) {
	if err := mayWrite(ctx, to, ""); err != nil {
		return oci.Descriptor{}, err
	}
	if _, err := g.ResolveBlob(ctx, from, id); err != nil {
		return oci.Descriptor{}, errNotMounted
	}
	return g.inner.MountBlob(ctx, from, to, id)
}

func (g guard) PushManifest(ctx context.Context, repository, tag string, data []byte, mediaType string) (oci.Descriptor, error) {
	if err := mayWrite(ctx, repository, tag); err != nil {
		return oci.Descriptor{}, err
	}

	// An index could list another skill's entry, and so tell whether that exists.
	if (tag == "" || mediaType != ocispec.MediaTypeImageManifest) && !coversAllTags(callerOf(ctx).canPublish, repository) {
		return oci.Descriptor{}, denied(ctx, repository)
	}
	return g.inner.PushManifest(ctx, repository, tag, data, mediaType)
}

func (g guard) DeleteTag(ctx context.Context, repository, tag string) error {
	if err := mayWrite(ctx, repository, tag); err != nil {
		return err
	}
	return g.inner.DeleteTag(ctx, repository, tag)
}

func (g guard) DeleteManifest(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return err
	}
	if !coversAllTags(callerOf(ctx).canPublish, repository) {
		return denied(ctx, repository)
	}
	return g.inner.DeleteManifest(ctx, repository, id)
}

func (g guard) DeleteBlob(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return err
	}
	if !coversAllTags(callerOf(ctx).canPublish, repository) {
		return denied(ctx, repository)
	}
	return g.inner.DeleteBlob(ctx, repository, id)
}
