package ocilayout

import (
	"context"
	"os"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// Move names a stored manifest, whatever the tag named before.
func (l Layout) Move(ctx context.Context, manifest ocispec.Descriptor, tag string) error {
	path, err := l.blobPath(manifest.Digest)
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return err
	}

	manifest.Annotations = map[string]string{ocispec.AnnotationRefName: tag}
	return l.update(ctx, func(index *ocispec.Index) error {
		others := slices.DeleteFunc(index.Manifests, func(m ocispec.Descriptor) bool { return m.Annotations[ocispec.AnnotationRefName] == tag })
		index.Manifests = append(others, manifest)
		return nil
	})
}
