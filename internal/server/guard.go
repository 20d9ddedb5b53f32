package server

import (
	"context"
	"iter"
	"path"
	"strings"

	oci "cuelabs.dev/go/oci/ociregistry"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/registry"
)

const maxNameLength = 255

// A guard wraps a registry and checks the caller's grants. What a token may not read
// gets the same answer as what does not exist. Any method that guard does not
// implement is refused.
type guard struct {
	*oci.Funcs
	inner oci.Interface
}

func isCatalog(repository string) bool { return path.Base(repository) == registry.CatalogRepository }

// grantSubject returns the repository whose grants apply to a tag. In a catalog that
// is the repository of the skill which the tag describes, as an entry or as a yank
// flag.
func grantSubject(repository, tag string) string {
	if !isCatalog(repository) {
		return repository
	}
	return strings.TrimSuffix(repository, registry.CatalogRepository) + strings.TrimPrefix(tag, "_yanked.")
}

// allowed reports whether can permits a repository and, unless tag is "", that tag of
// it.
func allowed(can func(string) bool, repository, tag string) bool {
	if isCatalog(repository) && tag != "" && grantSubject(repository, tag) == repository {
		return coversAllTags(can, repository)
	}
	return can(repository) && (tag == "" || can(grantSubject(repository, tag)))
}

// coversAllTags reports whether the grants cover every tag of a repository. For a
// catalog it tries a name that no skill can have, which only a wildcard matches.
func coversAllTags(can func(string) bool, repository string) bool {
	return can(repository) && (!isCatalog(repository) || allowed(can, repository, strings.Repeat(" ", maxNameLength)))
}

func validRepository(repository string) bool {
	return len(repository) <= maxNameLength && !ocilayout.Reserved(repository)
}

// loginOr asks an anonymous caller to log in, whether or not the thing exists. Any
// other caller gets the error unknown.
func loginOr(ctx context.Context, unknown error) error {
	if callerOf(ctx).anonymous() {
		return oci.ErrUnauthorized
	}
	return unknown
}

func mayRead(ctx context.Context, repository, tag string, unknown error) error {
	if !validRepository(repository) || !allowed(callerOf(ctx).canRead, repository, tag) {
		return loginOr(ctx, unknown)
	}
	return nil
}

// mayReadBlob checks access to a blob. A caller who sees only part of a catalog may
// read just the empty blob that its entries share.
func (g guard) mayReadBlob(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayRead(ctx, repository, "", oci.ErrBlobUnknown); err != nil || coversAllTags(callerOf(ctx).canRead, repository) {
		return err
	}
	if id == ocispec.DescriptorEmptyJSON.Digest && g.hasVisibleTags(ctx, repository) {
		return nil
	}
	return loginOr(ctx, oci.ErrBlobUnknown)
}

func (g guard) mayReadManifest(ctx context.Context, repository string, id oci.Digest) error {
	if err := mayRead(ctx, repository, "", oci.ErrManifestUnknown); err != nil || coversAllTags(callerOf(ctx).canRead, repository) {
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
	return loginOr(ctx, oci.ErrManifestUnknown)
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

func filterNames(names iter.Seq2[string, error], keep func(string) bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for name, err := range names {
			if (err != nil || keep(name)) && !yield(name, err) {
				return
			}
		}
	}
}

func (g guard) readableTags(ctx context.Context, repository, last string) iter.Seq2[string, error] {
	return filterNames(g.inner.Tags(ctx, repository, last), func(tag string) bool { return allowed(callerOf(ctx).canRead, repository, tag) })
}

func (g guard) hasVisibleTags(ctx context.Context, repository string) bool {
	for _, err := range g.readableTags(ctx, repository, "") {
		return err == nil
	}
	return false
}

// isVisible reports whether the caller may see a repository. A catalog is hidden if
// none of its tags is readable.
func (g guard) isVisible(ctx context.Context, repository string) bool {
	can := callerOf(ctx).canRead
	return validRepository(repository) && can(repository) && (coversAllTags(can, repository) || g.hasVisibleTags(ctx, repository))
}

func (g guard) Repositories(ctx context.Context, last string) iter.Seq2[string, error] {
	return filterNames(g.inner.Repositories(ctx, last), func(name string) bool { return g.isVisible(ctx, name) })
}

func (g guard) Tags(ctx context.Context, repository, last string) iter.Seq2[string, error] {
	if !g.isVisible(ctx, repository) {
		return oci.ErrorSeq[string](loginOr(ctx, oci.ErrNameUnknown))
	}
	return g.readableTags(ctx, repository, last)
}

func (g guard) Referrers(ctx context.Context, repository string, id oci.Digest, artifactType string) iter.Seq2[oci.Descriptor, error] {
	if validRepository(repository) && coversAllTags(callerOf(ctx).canRead, repository) {
		return g.inner.Referrers(ctx, repository, id, artifactType)
	}
	if err := loginOr(ctx, nil); err != nil {
		return oci.ErrorSeq[oci.Descriptor](err)
	}
	return oci.SliceSeq[oci.Descriptor](nil)
}
