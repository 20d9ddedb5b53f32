package registry

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// GitLab takes only the media types on its own list. A manifest's plain form names
// the same blobs by types from that list, and keeps its artifact type in an annotation.
const (
	plainConfigType = "application/vnd.unknown.config.v1+json"
	plainLayerType  = "application/octet-stream"
	typeAnnotation  = "shelf.type"
)

// A mediaTypeError is a registry's reason for refusing a media type.
type mediaTypeError string

func (e mediaTypeError) Error() string { return string(e) }

// kind is the artifact type, in either form.
func (d *document) kind() string { return cmp.Or(d.ArtifactType, d.Annotations[typeAnnotation]) }

// writeAccepted calls write with a manifest, and again with its plain form if the
// registry refuses a media type.
func writeAccepted(manifest blob, write func(manifest blob) error) error {
	err := write(manifest)
	if _, refused := errors.AsType[mediaTypeError](err); !refused {
		return err
	}

	plain, err := plainForm(manifest)
	if err != nil {
		return err
	}
	return write(plain)
}

func plainForm(original blob) (blob, error) {
	manifest := ocispec.Manifest{Annotations: map[string]string{}}
	if err := json.Unmarshal(original.data, &manifest); err != nil {
		return blob{}, err
	}

	manifest.Annotations[typeAnnotation] = manifest.ArtifactType
	manifest.ArtifactType = ""
	manifest.Config.MediaType = plainConfigType
	for i, layer := range manifest.Layers {
		manifest.Layers[i].MediaType = plainLayerType
		if layer.MediaType == layerType {
			manifest.Layers[i].MediaType = ocispec.MediaTypeImageLayerGzip
		}
	}

	data, err := json.Marshal(manifest)
	return newBlob(ocispec.MediaTypeImageManifest, data), err
}

// eitherFormIs reports whether id is the digest of a manifest or of its plain form.
func eitherFormIs(manifest blob, id digest.Digest) bool {
	plain, err := plainForm(manifest)
	return id == manifest.Digest || (err == nil && id == plain.Digest)
}
