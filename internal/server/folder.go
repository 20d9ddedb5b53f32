package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

const (
	stateFolder = ".shelf-server"
	octetStream = "application/octet-stream"
	maxCached   = 100_000 // entries, over all repositories
	// A second change within this time of the first could keep a file's stamp.
	stampResolution = 50 * time.Millisecond
)

// A folder is the registry on disk. It knows nothing of who may do what.
type folder struct {
	*oci.Funcs
	dir         string
	maxBlobSize int64
	journal     *journal
	changed     func(repository string)

	mu        sync.Mutex
	snapshots map[string]*snapshot
	cached    int
	catalogs  map[string]*ocilayout.Editor
}

func (f *folder) layout(repository string) ocilayout.Layout {
	return ocilayout.Layout(filepath.Join(f.dir, filepath.FromSlash(repository)))
}

// editor keeps the editor of a catalog, whose index has an entry for each skill and
// changes with each publish.
func (f *folder) editor(repository string) *ocilayout.Editor {
	if !isCatalog(repository) {
		return f.layout(repository).Editor()
	}

	f.mu.Lock()
	defer f.mu.Unlock()

	if f.catalogs == nil {
		f.catalogs = map[string]*ocilayout.Editor{}
	}
	if f.catalogs[repository] == nil {
		f.catalogs[repository] = f.layout(repository).Editor()
	}
	return f.catalogs[repository]
}

// orUnknown replaces a missing-file error with the protocol's error, unknown.
func orUnknown(err, unknown error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return unknown
	}
	return err
}

// content is a blob or a manifest that is being sent to a client.
type content struct {
	io.Reader
	file       *os.File // nil if it is in memory
	descriptor oci.Descriptor
}

func (c content) Descriptor() oci.Descriptor { return c.descriptor }

// WriteTo keeps a small answer in one packet with its header, which sendfile would not.
func (c content) WriteTo(w io.Writer) (int64, error) {
	if c.file == nil {
		return io.Copy(w, c.Reader)
	}
	return io.CopyBuffer(struct{ io.Writer }{w}, c.Reader, make([]byte, min(c.descriptor.Size+1, 64<<10)))
}

func (c content) Close() error {
	if c.file == nil {
		return nil
	}
	return c.file.Close()
}

func (f *folder) ResolveBlob(_ context.Context, repository string, id oci.Digest) (oci.Descriptor, error) {
	size, err := f.layout(repository).BlobSize(id)
	return oci.Descriptor{MediaType: octetStream, Digest: id, Size: size}, orUnknown(err, oci.ErrBlobUnknown)
}

func (f *folder) GetBlob(ctx context.Context, repository string, id oci.Digest) (oci.BlobReader, error) {
	return f.GetBlobRange(ctx, repository, id, 0, -1)
}

func (f *folder) GetBlobRange(_ context.Context, repository string, id oci.Digest, start, end int64) (oci.BlobReader, error) {
	file, size, err := f.layout(repository).OpenBlob(id)
	if err != nil {
		return nil, orUnknown(err, oci.ErrBlobUnknown)
	}
	if end < 0 || end > size {
		end = size
	}
	return content{io.NewSectionReader(file, start, end-start), file, oci.Descriptor{MediaType: octetStream, Digest: id, Size: size}}, nil
}

func (f *folder) ResolveTag(_ context.Context, repository, tag string) (oci.Descriptor, error) {
	s, err := f.snapshot(repository)
	if err != nil {
		return oci.Descriptor{}, orUnknown(err, oci.ErrManifestUnknown)
	}
	if manifest, ok := s.tagged(tag); ok {
		return manifest, nil
	}
	return oci.Descriptor{}, oci.ErrManifestUnknown
}

func (f *folder) ResolveManifest(_ context.Context, repository string, id oci.Digest) (oci.Descriptor, error) {
	s, err := f.snapshot(repository)
	if err != nil {
		return oci.Descriptor{}, orUnknown(err, oci.ErrManifestUnknown)
	}
	if manifest, ok := s.tables().byDigest[id]; ok {
		return manifest, nil
	}

	g, err := s.graph()
	if manifest, ok := g.manifests[id]; ok {
		return manifest, nil
	}
	return oci.Descriptor{}, cmp.Or(err, error(oci.ErrManifestUnknown))
}

func (f *folder) GetTag(ctx context.Context, repository, tag string) (oci.BlobReader, error) {
	manifest, err := f.ResolveTag(ctx, repository, tag)
	if err != nil {
		return nil, err
	}
	return f.readManifest(repository, manifest)
}

func (f *folder) GetManifest(ctx context.Context, repository string, id oci.Digest) (oci.BlobReader, error) {
	manifest, err := f.ResolveManifest(ctx, repository, id)
	if err != nil {
		return nil, err
	}
	return f.readManifest(repository, manifest)
}

// readManifest holds no file open, since ociserver does not close manifests.
func (f *folder) readManifest(repository string, manifest oci.Descriptor) (oci.BlobReader, error) {
	data, err := f.layout(repository).Blob(manifest.Digest, ocilayout.MaxManifestSize)
	if err != nil {
		return nil, orUnknown(err, oci.ErrManifestUnknown)
	}
	return content{Reader: bytes.NewReader(data), descriptor: manifest}, nil
}

func namesAfter(sorted []string, last string) iter.Seq2[string, error] {
	i, found := slices.BinarySearch(sorted, last)
	if found {
		i++
	}
	return oci.SliceSeq(sorted[i:])
}

func (f *folder) Repositories(_ context.Context, last string) iter.Seq2[string, error] {
	names, err := ocilayout.Find(f.dir, false)
	if err != nil {
		return oci.ErrorSeq[string](err)
	}
	return namesAfter(names, last)
}

func (f *folder) Tags(_ context.Context, repository, last string) iter.Seq2[string, error] {
	s, err := f.snapshot(repository)
	if err != nil {
		return oci.ErrorSeq[string](orUnknown(err, oci.ErrNameUnknown))
	}
	return namesAfter(s.tables().tags, last)
}

// Referrers of a repository that does not exist are none: clients take 404 to mean that the API is missing.
func (f *folder) Referrers(_ context.Context, repository string, subject oci.Digest, artifactType string) iter.Seq2[oci.Descriptor, error] {
	var g graph
	s, err := f.snapshot(repository)
	if err == nil {
		g, err = s.graph()
	} else {
		err = orUnknown(err, nil)
	}

	if err != nil {
		return oci.ErrorSeq[oci.Descriptor](err)
	}

	return oci.SliceSeq(slices.DeleteFunc(slices.Clone(g.referrers[subject]), func(referrer oci.Descriptor) bool {
		return artifactType != "" && referrer.ArtifactType != artifactType
	}))
}
