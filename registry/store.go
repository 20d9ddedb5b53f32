package registry

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// A store is one repository's bytes. Its caller verifies them.
type store interface {
	referrerStore
	tags(ctx context.Context) ([]string, error)
	// manifest also returns the digest under which the store keeps it.
	manifest(ctx context.Context, tagOrDigest string) ([]byte, digest.Digest, error)
	blob(ctx context.Context, id digest.Digest, limit int64) ([]byte, error)
	// push stores the blobs, then the manifest. It fails with
	// [ocilayout.ErrTagTaken] where it can tell that the tag names something else.
	// Its window is the time for which another writer could have taken the tag
	// unseen, and zero where the store rules that out.
	push(ctx context.Context, blobs []blob, manifest blob, tag string) (window time.Duration, err error)
	// putNote stores a note, and moves the tag to it.
	putNote(ctx context.Context, note blob, tag string) error
}

type blob struct {
	ocispec.Descriptor
	data []byte
}

func newBlob(mediaType string, data []byte) blob {
	return blob{ocispec.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}, data}
}

func notFound(what string) error { return fault.New(fault.NotFound, "%s was %w", what, ErrNotFound) }

// formatReference returns location:TAG or location@DIGEST.
func formatReference(location, tagOrDigest string) string {
	if validDigest(tagOrDigest) {
		return location + "@" + tagOrDigest
	}
	return location + ":" + tagOrDigest
}

type folderStore struct{ layout ocilayout.Layout }

func asNotFound(err error, what string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return notFound(what)
	}
	return err
}

func (s folderStore) tags(context.Context) ([]string, error) {
	tags, err := s.layout.Tags()
	return tags, asNotFound(err, string(s.layout))
}

func (s folderStore) manifest(ctx context.Context, tagOrDigest string) ([]byte, digest.Digest, error) {
	id := digest.Digest(tagOrDigest)
	if !validDigest(tagOrDigest) {
		tagged, err := s.layout.Resolve(tagOrDigest)
		if err != nil {
			return nil, "", asNotFound(err, formatReference(string(s.layout), tagOrDigest))
		}
		id = tagged.Digest
	}

	data, err := s.blob(ctx, id, maxMetadataSize)
	return data, id, err
}

func (s folderStore) blob(_ context.Context, id digest.Digest, limit int64) ([]byte, error) {
	data, err := s.layout.Blob(id, limit)
	return data, asNotFound(err, formatReference(string(s.layout), id.String()))
}

func (s folderStore) push(ctx context.Context, blobs []blob, manifest blob, tag string) (time.Duration, error) {
	for _, blob := range append(blobs, manifest) {
		if err := s.layout.PutBlob(blob.data); err != nil {
			return 0, err
		}
	}
	return 0, s.layout.Tag(ctx, manifest.Descriptor, tag)
}
