package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	oci "cuelabs.dev/go/oci/ociregistry"
	"github.com/opencontainers/go-digest"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

func uploadsIn(dir string) string { return filepath.Join(dir, stateFolder, "uploads") }

func tooLarge(limit int64) error {
	return clientError(http.StatusRequestEntityTooLarge, "TOO_LARGE", "this server takes at most %s here", fsx.Size(limit))
}

func (f *folder) PushBlob(_ context.Context, repository string, blob oci.Descriptor, body io.Reader) (oci.Descriptor, error) {
	size, err := f.layout(repository).CopyBlob(blob.Digest, body)
	if errors.Is(err, ocilayout.ErrWrongDigest) {
		err = fmt.Errorf("%w: its digest is not %s", oci.ErrDigestInvalid, blob.Digest)
	}
	return oci.Descriptor{MediaType: octetStream, Digest: blob.Digest, Size: size}, err
}

// MountBlob copies, so that each repository stays a whole image layout.
func (f *folder) MountBlob(ctx context.Context, from, to string, id oci.Digest) (oci.Descriptor, error) {
	blob, err := f.GetBlob(ctx, from, id)
	if err != nil {
		return oci.Descriptor{}, err
	}
	defer blob.Close()
	return f.PushBlob(ctx, to, blob.Descriptor(), blob)
}

// DeleteBlob keeps what a manifest needs, so that no version is ever broken.
func (f *folder) DeleteBlob(ctx context.Context, repository string, id oci.Digest) error {
	err := f.layout(repository).DeleteBlob(ctx, id)
	if errors.Is(err, ocilayout.ErrBlobInUse) {
		return clientError(http.StatusMethodNotAllowed, "NOT_ALLOWED", "a manifest needs %s, so it is kept", id)
	}
	return orUnknown(err, oci.ErrBlobUnknown)
}

// An upload is a blob that arrives in pieces. It outlives a restart.
type upload struct {
	file  *os.File
	id    string
	size  int64
	limit int64
	store func(oci.Digest, io.Reader) (oci.Descriptor, error)
}

// openUpload finds an upload only for the caller and the repository that began it.
func (f *folder) openUpload(ctx context.Context, repository, id string, flags int) (*upload, error) {
	name := digest.FromString(callerOf(ctx).name() + "\n" + repository + "\n" + id).Encoded()
	file, err := os.OpenFile(filepath.Join(uploadsIn(f.dir), name), os.O_RDWR|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, orUnknown(err, oci.ErrBlobUploadUnknown)
	}

	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}

	return &upload{file, id, size, f.maxBlobSize, func(id oci.Digest, body io.Reader) (oci.Descriptor, error) {
		return f.PushBlob(ctx, repository, oci.Descriptor{Digest: id}, body)
	}}, nil
}

func (f *folder) PushBlobChunked(ctx context.Context, repository string, _ int) (oci.BlobWriter, error) {
	if err := os.MkdirAll(uploadsIn(f.dir), 0o755); err != nil {
		return nil, err
	}
	return f.openUpload(ctx, repository, rand.Text(), os.O_CREATE|os.O_EXCL)
}

// PushBlobChunkedResume refuses a chunk that is repeated or out of order.
func (f *folder) PushBlobChunkedResume(ctx context.Context, repository, id string, offset int64, length int) (oci.BlobWriter, error) {
	statesOffset := offset > 0 || (offset == 0 && ctx.Value(firstChunkKey{}) != nil)

	u, err := f.openUpload(ctx, repository, id, 0)
	switch {
	case err != nil:
		return nil, err
	case statesOffset && offset != u.size:
		return nil, errors.Join(fmt.Errorf("%w: the upload continues at byte %d", oci.ErrRangeInvalid, u.size), u.Close())
	case u.size+int64(length) > u.limit:
		return nil, errors.Join(tooLarge(u.limit), u.Cancel())
	}
	return u, nil
}

func (u *upload) ID() string     { return u.id }
func (u *upload) Size() int64    { return u.size }
func (u *upload) ChunkSize() int { return 1 }
func (u *upload) Close() error   { return u.file.Close() }
func (u *upload) Cancel() error  { return errors.Join(u.Close(), os.Remove(u.file.Name())) }

func (u *upload) Write(data []byte) (int, error) {
	if u.size+int64(len(data)) > u.limit {
		return 0, tooLarge(u.limit)
	}

	n, err := u.file.Write(data)
	u.size += int64(n)
	return n, err
}

// Commit copies as it verifies, so a request that still has the file open cannot change the blob.
func (u *upload) Commit(id oci.Digest) (oci.Descriptor, error) {
	defer func() { _ = u.Cancel() }()
	return u.store(id, io.NewSectionReader(u.file, 0, u.size))
}
