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
	stamp   fsx.Stamp
	settled bool // the index is old enough for its stamp to be trusted
	entries []ocilayout.Entry
	tables  func() tables
	graph   func() (graph, error)
}

// tables find a snapshot's entries.
type tables struct {
	tags     []string // sorted
	byTag    map[string]oci.Descriptor
	byDigest map[oci.Digest]oci.Descriptor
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

	entries, err := f.editor(repository).Entries()
	if err != nil {
		return nil, err
	}

	s = &snapshot{
		stamp:   stamp,
		settled: now.Sub(time.Unix(0, stamp.Newest())) > stampResolution,
		entries: entries,
		tables:  sync.OnceValue(func() tables { return tablesOf(entries) }),
		graph:   sync.OnceValues(func() (graph, error) { return readGraph(layout, entries) }),
	}

	if s.settled {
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

// tagged makes no tables for an index that has only just changed: they would serve one request.
func (s *snapshot) tagged(tag string) (oci.Descriptor, bool) {
	if s.settled {
		manifest, ok := s.tables().byTag[tag]
		return manifest, ok
	}

	for i := range s.entries {
		if tag != "" && s.entries[i].Tag == tag {
			return descriptorOf(s.entries[i]), true
		}
	}
	return oci.Descriptor{}, false
}

func descriptorOf(entry ocilayout.Entry) oci.Descriptor {
	return oci.Descriptor{MediaType: entry.MediaType, Digest: entry.Digest, Size: entry.Size}
}

func tablesOf(entries []ocilayout.Entry) tables {
	t := tables{byTag: map[string]oci.Descriptor{}, byDigest: map[oci.Digest]oci.Descriptor{}}
	for _, entry := range entries {
		manifest := descriptorOf(entry)
		t.byDigest[entry.Digest] = manifest
		if _, seen := t.byTag[entry.Tag]; entry.Tag != "" && !seen {
			t.byTag[entry.Tag], t.tags = manifest, append(t.tags, entry.Tag)
		}
	}

	slices.Sort(t.tags)
	return t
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
