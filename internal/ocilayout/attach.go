package ocilayout

import (
	"context"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// Attach lists a stored manifest with no tag.
func (l Layout) Attach(ctx context.Context, manifest ocispec.Descriptor) error {
	return l.update(ctx, func(index *ocispec.Index) error {
		index.Manifests = append(index.Manifests, manifest)
		return nil
	})
}

// Attached lists the manifests that have no tag.
func (l Layout) Attached() ([]ocispec.Descriptor, error) {
	index, err := l.index()
	return slices.DeleteFunc(index.Manifests, func(d ocispec.Descriptor) bool { return d.Annotations[ocispec.AnnotationRefName] != "" }), err
}
