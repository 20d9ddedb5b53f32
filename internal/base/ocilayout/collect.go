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

	entries, err := l.Entries()

	// A marker with no index is a repository that lost it, not one that never had any.
	neverHadIndex := errors.Is(err, fs.ErrNotExist) && !fsx.Exists(l.path(ocispec.ImageLayoutFile))
	if err != nil && !neverHadIndex {
		return err
	}

	used := map[digest.Digest]bool{}
	if err := l.Walk(entries, func(self ocispec.Descriptor, manifest Manifest) {
		for _, part := range append(manifest.Parts(), self) {
			used[part.Digest] = true
		}
	}); err != nil {
		return err
	}

	halfWritten := func(name string) bool { return strings.HasPrefix(name, fsx.TempPrefix) }
	return errors.Join(
		garbage.Sweep(string(l), before, dryRun, halfWritten),
		garbage.Sweep(l.path(blobsFolder), before, dryRun, func(name string) bool {
			id := digest.NewDigestFromEncoded(digest.SHA256, name)
			return halfWritten(name) || (id.Validate() == nil && !used[id])
		}))
}
