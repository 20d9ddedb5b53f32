// Package ocilayout stores one repository of a folder registry as an OCI image layout.
//
// A [Layout] is its folder. Any number of processes may use one at once: readers
// take no lock, because every file appears in one step, and index.json is changed
// under a file lock. A write is on disk when it returns. Store blobs first, then
// the manifest that names them, then its tag, and a crash leaves nothing dangling.
package ocilayout

import (
	"context"
	_ "crypto/sha256" // go-digest links no hash of its own
	_ "crypto/sha512" // as above
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

const (
	lockFile     = ".lock"
	maxIndexSize = 64 << 20
)

// ErrTagTaken reports that a tag already names another manifest.
var ErrTagTaken = errors.New("the tag names another manifest")

// A Layout is a repository's folder. It is created by the first write. What it
// lacks is reported as [fs.ErrNotExist].
type Layout string

// Names lists the repositories directly inside dir, in order.
func Names(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if layout := Layout(filepath.Join(dir, entry.Name())); fsx.Exists(layout.path(ocispec.ImageLayoutFile)) && fsx.Exists(layout.path(ocispec.ImageIndexFile)) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (l Layout) path(name string) string { return filepath.Join(string(l), name) }

func (l Layout) blobPath(id digest.Digest) (string, error) {
	if err := id.Validate(); err != nil {
		return "", fmt.Errorf("%q: %w", id, err)
	}
	return filepath.Join(string(l), ocispec.ImageBlobsDir, id.Algorithm().String(), id.Encoded()), nil
}

// Blob reads a blob or a manifest of at most limit bytes. The caller verifies it.
func (l Layout) Blob(id digest.Digest, limit int64) ([]byte, error) {
	path, err := l.blobPath(id)
	if err != nil {
		return nil, err
	}
	return fsx.ReadFile(path, limit)
}

// PutBlob stores a blob or a manifest under its SHA-256 digest.
func (l Layout) PutBlob(data []byte) error {
	path, err := l.blobPath(digest.FromBytes(data))
	if err != nil {
		return err
	}
	if err := makeDurableDir(filepath.Dir(path)); err != nil {
		return err
	}

	err = fsx.WriteFile(path, data, 0o644)
	if errors.Is(err, fs.ErrPermission) && hasSize(path, int64(len(data))) {
		return nil // Windows will not replace a blob that is being read
	}
	return err
}

func hasSize(path string, size int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == size
}

// makeDurableDir flushes each folder that gains an entry, which os.MkdirAll does not.
func makeDurableDir(dir string) error {
	parent := filepath.Dir(dir)
	if fsx.Exists(dir) || parent == dir {
		return nil
	}
	if err := makeDurableDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return fsx.SyncDir(parent)
}

func emptyIndex() ocispec.Index {
	return ocispec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageIndex}
}

func (l Layout) index() (ocispec.Index, error) {
	data, err := l.readIndex()
	if err != nil {
		return ocispec.Index{}, err
	}
	return l.parseIndex(data)
}

func (l Layout) readIndex() ([]byte, error) {
	data, err := fsx.ReadFile(l.path(ocispec.ImageIndexFile), maxIndexSize)
	if err != nil {
		return nil, err
	}
	return data, l.checkVersion()
}

func (l Layout) parseIndex(data []byte) (ocispec.Index, error) {
	var index ocispec.Index
	path := l.path(ocispec.ImageIndexFile)
	if err := json.Unmarshal(data, &index); err != nil {
		return index, fault.New(fault.BadRegistry, "%s is damaged: %w", path, err).WithHint("restore it from a backup")
	}
	if index.SchemaVersion != 2 {
		return index, fault.New(fault.BadRegistry, "%s is not the index of an OCI image layout", path).WithHint("choose another folder for the registry")
	}
	return index, nil
}

// checkVersion ignores a marker that cannot be read, since reading the index will report the fault.
func (l Layout) checkVersion() error {
	var marker ocispec.ImageLayout
	data, _ := fsx.ReadFile(l.path(ocispec.ImageLayoutFile), 4096)
	if json.Unmarshal(data, &marker) == nil && marker.Version != "" && marker.Version != ocispec.ImageLayoutVersion {
		return fault.New(fault.NewerFormat, "%s has image layout version %s, and this shelf reads %s", l, marker.Version, ocispec.ImageLayoutVersion).
			WithHint("upgrade shelf")
	}
	return nil
}

// Tags lists the repository's tags, oldest first.
func (l Layout) Tags() ([]string, error) {
	index, err := l.index()
	var tags []string
	for _, manifest := range index.Manifests {
		if tag := manifest.Annotations[ocispec.AnnotationRefName]; tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags, err
}

// Resolve returns the manifest that a tag names.
func (l Layout) Resolve(tag string) (ocispec.Descriptor, error) {
	index, err := l.index()
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	if manifest, ok := tagged(index, tag); ok {
		return manifest, nil
	}
	return ocispec.Descriptor{}, fmt.Errorf("tag %s: %w", tag, fs.ErrNotExist)
}

func tagged(index ocispec.Index, tag string) (ocispec.Descriptor, bool) {
	for _, manifest := range index.Manifests {
		if tag != "" && manifest.Annotations[ocispec.AnnotationRefName] == tag {
			return manifest, true
		}
	}
	return ocispec.Descriptor{}, false
}

// Tag gives a stored manifest a tag that never moves. Of two writers that want one tag for
// different manifests, the second gets [ErrTagTaken].
func (l Layout) Tag(ctx context.Context, manifest ocispec.Descriptor, tag string) error {
	path, err := l.blobPath(manifest.Digest)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return err
	}

	return l.update(ctx, func(index *ocispec.Index) error {
		switch existing, ok := tagged(*index, tag); {
		case !ok:
			manifest.Annotations = map[string]string{ocispec.AnnotationRefName: tag}
			index.Manifests = append(index.Manifests, manifest)
		case existing.Digest != manifest.Digest:
			return ErrTagTaken
		}
		return nil
	})
}

func (l Layout) lock(ctx context.Context) (*filelock.Lock, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return filelock.Acquire(ctx, l.path(lockFile), filelock.Options{Perm: 0o666})
}

// update changes index.json under the repository's lock.
func (l Layout) update(ctx context.Context, change func(*ocispec.Index) error) error {
	lock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()

	index, err := l.index()
	if errors.Is(err, fs.ErrNotExist) {
		index = emptyIndex()
	} else if err != nil {
		return err
	}

	if err := change(&index); err != nil {
		return err
	}

	data, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return l.writeIndex(data)
}

// writeIndex needs the repository's lock.
func (l Layout) writeIndex(data []byte) error {
	if marker := l.path(ocispec.ImageLayoutFile); !fsx.Exists(marker) {
		version := `{"imageLayoutVersion":"` + ocispec.ImageLayoutVersion + `"}`
		if err := fsx.WriteFile(marker, []byte(version), 0o644); err != nil {
			return err
		}
	}
	return fsx.WriteFile(l.path(ocispec.ImageIndexFile), data, 0o644)
}
