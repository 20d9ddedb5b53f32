package server

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"path"
	"strings"

	oci "cuelabs.dev/go/oci/ociregistry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/registry"
)

const maxNameLength = 255

// A guard puts the caller's grants in front of a registry. What a token may not
// read gets the answer for what does not exist, and a method that is not
// written out here is refused.
type guard struct {
	*oci.Funcs
	inner oci.Interface
}

func isCatalog(repository string) bool { return path.Base(repository) == registry.CatalogRepository }

// subjectOf names the repository whose grants decide about a tag: in a catalog, the
// skill's, whether the tag is its entry or the flag that says it has had a yank.
func subjectOf(repository, tag string) string {
	if !isCatalog(repository) {
		return repository
	}
	return strings.TrimSuffix(repository, registry.CatalogRepository) + strings.TrimPrefix(tag, "_yanked.")
}

// allowed asks of a repository, or of one of its tags.
func allowed(can func(string) bool, repository, tag string) bool {
	if isCatalog(repository) && tag != "" && subjectOf(repository, tag) == repository {
		return wholly(can, repository)
	}
	return can(repository) && (tag == "" || can(subjectOf(repository, tag)))
}

// wholly reports whether grants cover every tag. Only a wildcard matches a name that no skill can have.
func wholly(can func(string) bool, repository string) bool {
	return can(repository) && (!isCatalog(repository) || allowed(can, repository, strings.Repeat(" ", maxNameLength)))
}

func usable(repository string) bool {
	return len(repository) <= maxNameLength && !ocilayout.Reserved(repository)
}

// hidden asks someone with no token to log in, whether or not the thing exists.
func hidden(ctx context.Context, unknown error) error {
	if callerOf(ctx).anonymous() {
		return oci.ErrUnauthorized
	}
	return unknown
}

func mayRead(ctx context.Context, repository, tag string, unknown error) error {
	if !usable(repository) || !allowed(callerOf(ctx).canRead, repository, tag) {
		return hidden(ctx, unknown)
	}
	return nil
}

func mayWrite(ctx context.Context, repository, tag string) error {
	who := callerOf(ctx)
	if !allowed(who.canPublish, repository, tag) {
		return denied(ctx, repository)
	}
	if !usable(repository) {
		return refusal(http.StatusBadRequest, oci.ErrNameInvalid.Code(), "a name has at most %d characters, and no part index.json, oci-layout or blobs/sha256", maxNameLength)
	}
	return nil
}

func denied(ctx context.Context, repository string) error {
	return hidden(ctx, refusal(http.StatusForbidden, oci.ErrDenied.Code(), "the token %s may not publish this to %s", callerOf(ctx).name(), repository))
}

// mayReadBlob shows someone who sees part of a catalog only the empty blob that its entries share.
func (g guard) mayReadBlob(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayRead(ctx, repository, "", oci.ErrBlobUnknown); err != nil || wholly(callerOf(ctx).canRead, repository) {
		return err
	}
	if id == ocispec.DescriptorEmptyJSON.Digest && g.showsTags(ctx, repository) {
		return nil
	}
	return hidden(ctx, oci.ErrBlobUnknown)
}

func (g guard) mayReadManifest(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayRead(ctx, repository, "", oci.ErrManifestUnknown); err != nil || wholly(callerOf(ctx).canRead, repository) {
		return err
	}

	for tag, err := range g.Tags(ctx, repository, "") {
		if err != nil {
			break
		}
		if manifest, err := g.inner.ResolveTag(ctx, repository, tag); err == nil && manifest.Digest == id {
			return nil
		}
	}
	return hidden(ctx, oci.ErrManifestUnknown)
}

func (g guard) GetBlob(ctx context.Context, repository string, id oci.Digest) (oci.BlobReader, error) {
	if err := g.mayReadBlob(ctx, repository, id); err != nil {
		return nil, err
	}
	return g.inner.GetBlob(ctx, repository, id)
}

func (g guard) GetBlobRange(ctx context.Context, repository string, id oci.Digest, start, end int64) (oci.BlobReader, error) {
	if err := g.mayReadBlob(ctx, repository, id); err != nil {
		return nil, err
	}
	return g.inner.GetBlobRange(ctx, repository, id, start, end)
}

func (g guard) ResolveBlob(ctx context.Context, repository string, id oci.Digest) (oci.Descriptor, error) {
	if err := g.mayReadBlob(ctx, repository, id); err != nil {
		return oci.Descriptor{}, err
	}
	return g.inner.ResolveBlob(ctx, repository, id)
}

func (g guard) GetManifest(ctx context.Context, repository string, id oci.Digest) (oci.BlobReader, error) {
	if err := g.mayReadManifest(ctx, repository, id); err != nil {
		return nil, err
	}
	return g.inner.GetManifest(ctx, repository, id)
}

func (g guard) ResolveManifest(ctx context.Context, repository string, id oci.Digest) (oci.Descriptor, error) {
	if err := g.mayReadManifest(ctx, repository, id); err != nil {
		return oci.Descriptor{}, err
	}
	return g.inner.ResolveManifest(ctx, repository, id)
}

func (g guard) GetTag(ctx context.Context, repository, tag string) (oci.BlobReader, error) {
	if err := mayRead(ctx, repository, tag, oci.ErrManifestUnknown); err != nil {
		return nil, err
	}
	return g.inner.GetTag(ctx, repository, tag)
}

func (g guard) ResolveTag(ctx context.Context, repository, tag string) (oci.Descriptor, error) {
	if err := mayRead(ctx, repository, tag, oci.ErrManifestUnknown); err != nil {
		return oci.Descriptor{}, err
	}
	return g.inner.ResolveTag(ctx, repository, tag)
}

func only(names iter.Seq2[string, error], keep func(string) bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for name, err := range names {
			if (err != nil || keep(name)) && !yield(name, err) {
				return
			}
		}
	}
}

func (g guard) readableTags(ctx context.Context, repository, last string) iter.Seq2[string, error] {
	return only(g.inner.Tags(ctx, repository, last), func(tag string) bool { return allowed(callerOf(ctx).canRead, repository, tag) })
}

func (g guard) showsTags(ctx context.Context, repository string) bool {
	for _, err := range g.readableTags(ctx, repository, "") {
		return err == nil
	}
	return false
}

// shows hides a catalog that holds nothing for the caller.
func (g guard) shows(ctx context.Context, repository string) bool {
	can := callerOf(ctx).canRead
	return usable(repository) && can(repository) && (wholly(can, repository) || g.showsTags(ctx, repository))
}

func (g guard) Repositories(ctx context.Context, last string) iter.Seq2[string, error] {
	return only(g.inner.Repositories(ctx, last), func(name string) bool { return g.shows(ctx, name) })
}

func (g guard) Tags(ctx context.Context, repository, last string) iter.Seq2[string, error] {
	if !g.shows(ctx, repository) {
		return oci.ErrorSeq[string](hidden(ctx, oci.ErrNameUnknown))
	}
	return g.readableTags(ctx, repository, last)
}

func (g guard) Referrers(ctx context.Context, repository string, id oci.Digest, artifactType string) iter.Seq2[oci.Descriptor, error] {
	if usable(repository) && wholly(callerOf(ctx).canRead, repository) {
		return g.inner.Referrers(ctx, repository, id, artifactType)
	}
	if err := hidden(ctx, nil); err != nil {
		return oci.ErrorSeq[oci.Descriptor](err)
	}
	return oci.SliceSeq[oci.Descriptor](nil)
}

func (g guard) PushBlob(ctx context.Context, repository string, blob oci.Descriptor, body io.Reader) (oci.Descriptor, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return oci.Descriptor{}, err
	}
	return g.inner.PushBlob(ctx, repository, blob, body)
}

func (g guard) PushBlobChunked(ctx context.Context, repository string, chunkSize int) (oci.BlobWriter, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return nil, err
	}
	return g.inner.PushBlobChunked(ctx, repository, chunkSize)
}

func (g guard) PushBlobChunkedResume(ctx context.Context, repository, id string, offset int64, chunkSize int) (oci.BlobWriter, error) {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return nil, err
	}
	return g.inner.PushBlobChunkedResume(ctx, repository, id, offset, chunkSize)
}

// errNotMounted makes the server begin an upload instead, as the protocol asks.
var errNotMounted = errors.New("there is no such blob to mount")

func (g guard) MountBlob(ctx context.Context, from, to string, id oci.Digest) (oci.Descriptor, error) {
	if err := mayWrite(ctx, to, ""); err != nil {
		return oci.Descriptor{}, err
	}
	if _, err := g.ResolveBlob(ctx, from, id); err != nil {
		return oci.Descriptor{}, errNotMounted
	}
	return g.inner.MountBlob(ctx, from, to, id)
}

func (g guard) PushManifest(ctx context.Context, repository, tag string, data []byte, mediaType string) (oci.Descriptor, error) {
	if err := mayWrite(ctx, repository, tag); err != nil {
		return oci.Descriptor{}, err
	}

	// An index could list another skill's entry, and so tell whether that exists.
	if (tag == "" || mediaType != ocispec.MediaTypeImageManifest) && !wholly(callerOf(ctx).canPublish, repository) {
		return oci.Descriptor{}, denied(ctx, repository)
	}
	return g.inner.PushManifest(ctx, repository, tag, data, mediaType)
}

func (g guard) DeleteTag(ctx context.Context, repository, tag string) error {
	if err := mayWrite(ctx, repository, tag); err != nil {
		return err
	}
	return g.inner.DeleteTag(ctx, repository, tag)
}

func (g guard) DeleteManifest(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return err
	}
	if !wholly(callerOf(ctx).canPublish, repository) {
		return denied(ctx, repository)
	}
	return g.inner.DeleteManifest(ctx, repository, id)
}

func (g guard) DeleteBlob(ctx context.Context, repository string, _ oci.Digest) error {
	if err := mayWrite(ctx, repository, ""); err != nil {
		return err
	}
	return refusal(http.StatusMethodNotAllowed, "NOT_ALLOWED", "blobs are removed only by shelf serve --gc, once no manifest needs them")
}
