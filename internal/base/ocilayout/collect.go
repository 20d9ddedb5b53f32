package ocilayout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// Garbage is what a collection removes.
type Garbage struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Sweep removes the files in dir that are unwanted and older than before, and counts them.
func (g *Garbage) Sweep(dir string, before time.Time, dryRun bool, unwanted func(name string) bool) error {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	for _, file := range files {
		if !file.Type().IsRegular() || !unwanted(file.Name()) {
			continue
		}

		info, err := file.Info()
		if err != nil || !info.ModTime().Before(before) {
			continue
		}

		if !dryRun {
			if err := os.Remove(filepath.Join(dir, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}

		g.Files++
		g.Bytes += info.Size()
	}

	return err
}

// Collect removes half-written files and the blobs that no entry leads to, if
// they are older than before. A repository with an unreadable manifest is left whole.
func (l Layout) Collect(ctx context.Context, before time.Time, dryRun bool, garbage *Garbage) error {
	lock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()

	used, err := l.usedBlobs()
	if err != nil {
		return err
	}

	halfWritten := func(name string) bool { return strings.HasPrefix(name, fsx.TempPrefix) }
	problems := []error{garbage.Sweep(string(l), before, dryRun, halfWritten)}
	for _, algorithm := range algorithms {
		problems = append(problems, garbage.Sweep(l.path(blobsFolder(algorithm)), before, dryRun, func(name string) bool {
			id := digest.NewDigestFromEncoded(algorithm, name)
			return halfWritten(name) || (id.Validate() == nil && !used[id])
		}))
	}
	return errors.Join(problems...)
}

// ErrBlobInUse reports a blob that an entry leads to.
var ErrBlobInUse = errors.New("a manifest needs the blob")

// DeleteBlob removes a blob that no entry leads to, or fails with [ErrBlobInUse].
func (l Layout) DeleteBlob(ctx context.Context, id digest.Digest) error {
	path, err := l.blobPath(id)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return err
	}

	lock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()

	used, err := l.usedBlobs()
	if err != nil {
		return err
	}
	if used[id] {
		return ErrBlobInUse
	}

	if err := os.Remove(path); err != nil {
		return err
	}
	return fsx.SyncDir(filepath.Dir(path))
}

// usedBlobs finds all that the entries lead to. The caller holds the lock.
func (l Layout) usedBlobs() (map[digest.Digest]bool, error) {
	entries, err := l.Entries()

	// A marker with no index is a repository that lost it, not one that never had any.
	neverHadIndex := errors.Is(err, fs.ErrNotExist) && !fsx.Exists(l.path(ocispec.ImageLayoutFile))
	if err != nil && !neverHadIndex {
		return nil, err
	}

	used := map[digest.Digest]bool{}
	err = l.Walk(entries, func(self ocispec.Descriptor, manifest Manifest) {
		for _, part := range append(manifest.Parts(), self) {
			used[part.Digest] = true
		}
	})
	return used, err
}
