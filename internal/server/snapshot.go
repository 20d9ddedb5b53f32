package server

import (
	"cmp"
	"slices"
	"sync"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// A snapshot is one state of a repository's index.
type snapshot struct {
	stamp    fsx.Stamp
	tags     []string // sorted
	byTag    map[string]oci.Descriptor
	byDigest map[oci.Digest]oci.Descriptor
	graph    func() (graph, error)
}

// A graph holds the links between a repository's manifests. Building it reads them
// all.
type graph struct {
	manifests map[oci.Digest]oci.Descriptor
	referrers map[oci.Digest][]oci.Descriptor
}

// snapshot returns a repository's index. It is cached until index.json changes,
// whichever process writes it.
func (f *folder) snapshot(repository string) (*snapshot, error) {
	layout, now := f.layout(repository), time.Now()
	stamp, err := layout.Stamp()
	if err != nil {
		return nil, err
	}

	f.mu.Lock()
	s := f.snapshots[repository]
	f.mu.Unlock()
	if s != nil && s.stamp == stamp {
		return s, nil
	}

	entries, err := layout.Entries()
	if err != nil {
		return nil, err
	}

	s = &snapshot{stamp: stamp, byTag: map[string]oci.Descriptor{}, byDigest: map[oci.Digest]oci.Descriptor{}}
	s.graph = sync.OnceValues(func() (graph, error) { return readGraph(layout, entries) })
	for _, entry := range entries {
		manifest := oci.Descriptor{MediaType: entry.MediaType, Digest: entry.Digest, Size: entry.Size}
		s.byDigest[entry.Digest] = manifest
		if _, seen := s.byTag[entry.Tag]; entry.Tag != "" && !seen {
			s.byTag[entry.Tag], s.tags = manifest, append(s.tags, entry.Tag)
		}
	}

	slices.Sort(s.tags)
	if now.Sub(time.Unix(0, stamp.Newest())) > stampResolution {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.cached += len(entries) + 1
		if f.snapshots == nil || f.cached > maxCached {
			f.snapshots, f.cached = map[string]*snapshot{}, 0
		}

		f.snapshots[repository] = s
	}
	return s, nil
}

func readGraph(layout ocilayout.Layout, entries []ocilayout.Entry) (graph, error) {
	g := graph{map[oci.Digest]oci.Descriptor{}, map[oci.Digest][]oci.Descriptor{}}
	return g, layout.Walk(entries, func(self oci.Descriptor, manifest ocilayout.Manifest) {
		g.manifests[self.Digest] = self
		if manifest.Subject == nil {
			return
		}

		self.ArtifactType, self.Annotations = manifest.ArtifactType, manifest.Annotations
		if manifest.Config != nil {
			self.ArtifactType = cmp.Or(self.ArtifactType, manifest.Config.MediaType)
		}

		g.referrers[manifest.Subject.Digest] = append(g.referrers[manifest.Subject.Digest], self)
	})
}
