package ocilayout

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// MaxManifestSize is the size that the distribution specification asks registries to accept.
const MaxManifestSize = 4 << 20

// An Entry is a manifest that index.json lists, with its tag if it has one.
type Entry struct {
	ocispec.Descriptor
	Tag string

	encoded []byte // as an [Editor] last wrote it
}

func entriesOf(index ocispec.Index) []Entry {
	entries := make([]Entry, len(index.Manifests))
	for i, manifest := range index.Manifests {
		entries[i] = Entry{Descriptor: manifest, Tag: manifest.Annotations[ocispec.AnnotationRefName]}
	}
	return entries
}

// Entries lists what the repository holds, oldest first.
func (l Layout) Entries() ([]Entry, error) {
	index, err := l.index()
	return entriesOf(index), err
}

// Stamp changes whenever the entries do.
func (l Layout) Stamp() (fsx.Stamp, error) {
	info, err := os.Stat(l.path(ocispec.ImageIndexFile))
	if err != nil {
		return fsx.Stamp{}, err
	}
	return fsx.StampOf(info), nil
}

// A Manifest has the fields of both an image manifest and an index.
type Manifest struct {
	SchemaVersion int                  `json:"schemaVersion"`
	MediaType     string               `json:"mediaType"`
	ArtifactType  string               `json:"artifactType"`
	Config        *ocispec.Descriptor  `json:"config"`
	Layers        []ocispec.Descriptor `json:"layers"`
	Manifests     []ocispec.Descriptor `json:"manifests"`
	Subject       *ocispec.Descriptor  `json:"subject"`
	Annotations   map[string]string    `json:"annotations"`
}

// Parts lists the blobs and manifests without which the manifest is incomplete.
func (m Manifest) Parts() []ocispec.Descriptor {
	parts := slices.Concat(m.Layers, m.Manifests)
	if m.Config != nil {
		parts = append(parts, *m.Config)
	}
	return parts
}

// Walk visits each entry's manifest and those that it lists, once each.
func (l Layout) Walk(entries []Entry, visit func(ocispec.Descriptor, Manifest)) error {
	queue := make([]ocispec.Descriptor, len(entries))
	for i, entry := range entries {
		queue[i] = entry.Descriptor
	}

	seen := map[digest.Digest]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if seen[next.Digest] {
			continue
		}

		seen[next.Digest] = true
		var manifest Manifest
		data, err := l.Blob(next.Digest, MaxManifestSize)
		if err == nil {
			err = json.Unmarshal(data, &manifest)
		}
		if err != nil {
			return fmt.Errorf("manifest %s in %s: %w", next.Digest, l, err)
		}

		visit(ocispec.Descriptor{MediaType: next.MediaType, Digest: next.Digest, Size: next.Size}, manifest)
		queue = append(queue, manifest.Manifests...)
	}

	return nil
}

// algorithms are those that the image specification registers for digests.
var algorithms = []digest.Algorithm{digest.SHA256, digest.SHA512}

func blobsFolder(algorithm digest.Algorithm) string {
	return ocispec.ImageBlobsDir + "/" + algorithm.String()
}

// inBlobsFolder reports whether a path is, or is beneath, a repository's folder of blobs.
func inBlobsFolder(name string) bool {
	return slices.ContainsFunc(algorithms, func(algorithm digest.Algorithm) bool {
		return strings.Contains(name+"/", "/"+blobsFolder(algorithm)+"/")
	})
}

// Reserved reports whether a repository's name would put it among the files of another.
func Reserved(name string) bool {
	name = "/" + name + "/"
	return inBlobsFolder(name) ||
		strings.Contains(name, "/"+ocispec.ImageIndexFile+"/") || strings.Contains(name, "/"+ocispec.ImageLayoutFile+"/")
}

// Find lists the repositories at any depth under dir, in order. With unfinished,
// it adds those that have blobs and no manifest yet.
func Find(dir string, unfinished bool) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() && inBlobsFolder(name):
			if unfinished {
				names = append(names, path.Dir(path.Dir(name)))
			}
			return fs.SkipDir
		case entry.Name() == ocispec.ImageIndexFile && name != entry.Name() && fsx.Exists(filepath.Join(dir, path.Dir(name), ocispec.ImageLayoutFile)):
			names = append(names, path.Dir(name))
		}
		return nil
	})

	slices.Sort(names)
	return slices.Compact(names), err
}
