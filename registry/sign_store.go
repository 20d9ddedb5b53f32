package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

const maxReferrers = 1000

// A referrerStore keeps the untagged manifests that are about another.
type referrerStore interface {
	referrers(ctx context.Context, subject digest.Digest) ([]ocispec.Descriptor, error)
	attach(ctx context.Context, blobs []blob, manifest blob, subject digest.Digest) error
}

func (s remoteStore) referrers(ctx context.Context, subject digest.Digest) (all []ocispec.Descriptor, err error) {
	err = s.do(ctx, subject.String(), func(repository oras.Repository) error {
		all = nil
		return repository.Referrers(ctx, ocispec.Descriptor{Digest: subject}, "", func(page []ocispec.Descriptor) error {
			all = append(all, page...)
			if len(all) > maxReferrers {
				return fault.New(fault.Limit, "%s has more than the limit of %d signatures and attachments", subject, maxReferrers)
			}
			return nil
		})
	})

	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return all, err
}

// attach leaves it to oras to keep the fallback tag, where a registry has no referrers API.
func (s remoteStore) attach(ctx context.Context, blobs []blob, manifest blob, subject digest.Digest) error {
	return s.do(ctx, subject.String(), func(repository oras.Repository) error {
		for _, blob := range blobs {
			if err := pushBlob(ctx, repository, blob); err != nil {
				return err
			}
		}
		return repository.Manifests().Push(ctx, manifest.Descriptor, bytes.NewReader(manifest.data))
	})
}

func (s folderStore) referrers(_ context.Context, subject digest.Digest) ([]ocispec.Descriptor, error) {
	entries, err := s.layout.Entries()
	var all []ocispec.Descriptor
	for _, entry := range entries {
		var manifest ocilayout.Manifest
		data, _ := s.layout.Blob(entry.Digest, maxMetadataSize) // one that is damaged refers to nothing
		if json.Unmarshal(data, &manifest) == nil && manifest.Subject != nil && manifest.Subject.Digest == subject {
			all = append(all, entry.Descriptor)
		}
	}
	return all, asNotFound(err, string(s.layout))
}

func (s folderStore) attach(ctx context.Context, blobs []blob, manifest blob, _ digest.Digest) error {
	for _, blob := range append(blobs, manifest) {
		if err := s.layout.PutBlob(blob.data); err != nil {
			return err
		}
	}
	return s.layout.Editor().Edit(ctx, func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		return append(entries, ocilayout.Entry{Descriptor: manifest.Descriptor}), nil
	})
}
