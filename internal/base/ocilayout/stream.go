package ocilayout

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// ErrWrongDigest reports bytes that are not those of the digest given for them.
var ErrWrongDigest = errors.New("the content does not match its digest")

// OpenBlob opens a blob or a manifest, and tells its size.
func (l Layout) OpenBlob(id digest.Digest) (*os.File, int64, error) {
	path, err := l.blobPath(id)
	if err != nil {
		return nil, 0, err
	}

	file, info, err := fsx.Open(path)
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// BlobSize tells the size of a blob or a manifest.
func (l Layout) BlobSize(id digest.Digest) (int64, error) {
	path, err := l.blobPath(id)
	if err != nil {
		return 0, err
	}

	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// CopyBlob stores a stream under its SHA-256 or SHA-512 digest, or fails with [ErrWrongDigest].
func (l Layout) CopyBlob(id digest.Digest, content io.Reader) (int64, error) {
	path, err := l.blobPath(id)
	if err != nil || !slices.Contains(algorithms, id.Algorithm()) {
		return 0, ErrWrongDigest
	}

	dir := filepath.Dir(path)
	if err := makeDurableDir(dir); err != nil {
		return 0, err
	}

	temp, err := os.OpenFile(filepath.Join(dir, fsx.TempPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.Remove(temp.Name()) }()

	verifier := id.Verifier()
	size, err := io.Copy(io.MultiWriter(temp, verifier), content)
	if err == nil && !verifier.Verified() {
		err = ErrWrongDigest
	}
	if err == nil {
		err = temp.Sync()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return 0, err
	}

	if err := os.Rename(temp.Name(), path); err != nil {
		// Windows will not replace a blob that is being read.
		stored, _ := l.BlobSize(id)
		alreadyStored := errors.Is(err, fs.ErrPermission) && stored == size
		if !alreadyStored {
			return 0, err
		}
	}
	return size, fsx.SyncDir(dir)
}
