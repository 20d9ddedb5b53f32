package registry

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// A note is a manifest that holds only annotations, under a tag that moves.
// Catalog entries and yanks are notes.
const (
	entryType = "application/vnd.shelf.catalog.entry.v1"
	yankType  = "application/vnd.shelf.yank.v1"

	formatAnnotation = "shelf.format"
	yankedAnnotation = "shelf.yanked"
	noteFormat       = "1"
)

// parallelReads is how many manifests are read at once.
const parallelReads = 16

func emptyBlob() blob { return newBlob(ocispec.MediaTypeEmptyJSON, []byte("{}")) }

func newNote(kind string, fields map[string]string) (blob, error) {
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	fields[formatAnnotation] = noteFormat
	empty := emptyBlob().Descriptor
	data, err := json.Marshal(ocispec.Manifest{
		Versioned:    specs.Versioned{SchemaVersion: 2},
		MediaType:    ocispec.MediaTypeImageManifest,
		ArtifactType: kind,
		Config:       empty,
		Layers:       []ocispec.Descriptor{empty},
		Annotations:  fields,
	})

	note := newBlob(ocispec.MediaTypeImageManifest, data)
	note.ArtifactType = kind
	return note, err
}

// note returns nil where the tag names something of another kind.
func (r *Repository) note(ctx context.Context, kind, tag string) (map[string]string, error) {
	found, _, err := r.document(ctx, tag)
	if err != nil || found.kind() != kind {
		return nil, err
	}
	if format := found.Annotations[formatAnnotation]; format != noteFormat {
		return nil, fault.New(fault.NewerFormat, "%s is in format %q, and this shelf reads format %s", formatReference(r.location, tag), format, noteFormat).
			WithHint("upgrade shelf")
	}
	return found.Annotations, nil
}

func (s remoteStore) putNote(ctx context.Context, note blob, tag string) error {
	ctx = s.asWriter(ctx)
	return writeAccepted(note, func(manifest blob) error {
		return s.do(ctx, tag, func(repository oras.Repository) error {
			if err := pushBlob(ctx, repository, emptyBlob()); err != nil {
				return err
			}
			return repository.PushReference(ctx, manifest.Descriptor, bytes.NewReader(manifest.data), tag)
		})
	})
}

func (s folderStore) putNote(ctx context.Context, note blob, tag string) error {
	for _, blob := range []blob{emptyBlob(), note} {
		if err := s.layout.PutBlob(blob.data); err != nil {
			return err
		}
	}
	return s.layout.Move(ctx, note.Descriptor, tag)
}
