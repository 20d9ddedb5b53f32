package registry

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/opencontainers/go-digest"
	"oras.land/oras-go/v2/errdef"
	oras "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

// A list past either limit is refused.
const (
	maxListPages   = 2000
	maxListEntries = 200_000
)

type remoteStore struct {
	client     *Client
	host, path string
}

// do runs work on the repository, again if a download is cut, and explains its failure.
func (s remoteStore) do(ctx context.Context, tagOrDigest string, work func(oras.Repository) error) error {
	registry, err := s.client.registry(s.host)
	if err != nil {
		return err
	}

	registry.Client = missingClient{next: registry.Client, store: s}
	repository, err := registry.Repository(ctx, s.path)
	if err != nil {
		return err
	}

	what := s.host + "/" + s.path
	if tagOrDigest != "" {
		what = formatReference(what, tagOrDigest)
	}
	return s.client.explain(httpx.Retry(ctx, func() error { return work(repository) }), s.host, what)
}

func (s remoteStore) tags(ctx context.Context) (tags []string, err error) {
	err = s.do(ctx, "", func(repository oras.Repository) error {
		tags, err = listPages(ctx, "tags", repository.Tags)
		return err
	})
	return tags, err
}

func listPages(ctx context.Context, noun string, list func(context.Context, string, func([]string) error) error) ([]string, error) {
	var all []string
	pages := 0
	err := list(ctx, "", func(page []string) error {
		all = append(all, page...)
		pages++
		if pages > maxListPages || len(all) > maxListEntries {
			return fault.New(fault.Limit, "the list of %s is longer than the limit of %d pages or %d entries", noun, maxListPages, maxListEntries)
		}
		return nil
	})
	return all, err
}

func (s remoteStore) manifest(ctx context.Context, tagOrDigest string) ([]byte, digest.Digest, error) {
	return s.fetch(ctx, tagOrDigest, maxMetadataSize, func(r oras.Repository) oras.ReferenceFetcher { return r.Manifests() })
}

func (s remoteStore) blob(ctx context.Context, id digest.Digest, limit int64) ([]byte, error) {
	data, _, err := s.fetch(ctx, id.String(), limit, func(r oras.Repository) oras.ReferenceFetcher { return r.Blobs() })
	return data, err
}

func (s remoteStore) fetch(ctx context.Context, tagOrDigest string, limit int64, from func(oras.Repository) oras.ReferenceFetcher) (data []byte, id digest.Digest, err error) {
	err = s.do(ctx, tagOrDigest, func(repository oras.Repository) error {
		found, body, err := from(repository).FetchReference(ctx, tagOrDigest)
		if err != nil {
			return err
		}
		defer body.Close()

		id = found.Digest
		data, err = httpx.ReadAll(body, found.Size, limit, formatReference(s.host+"/"+s.path, tagOrDigest))
		return err
	})
	return data, id, err
}

// asWriter asks for one token that serves a publish's reads and its writes.
func (s remoteStore) asWriter(ctx context.Context) context.Context {
	return auth.AppendRepositoryScope(ctx, oras.Reference{Registry: s.host, Repository: s.path}, auth.ActionPull, auth.ActionPush)
}

func (s remoteStore) push(ctx context.Context, blobs []blob, manifest blob, tag string) (time.Duration, error) {
	var looked time.Time
	err := s.do(ctx, tag, func(repository oras.Repository) error {
		for _, blob := range blobs {
			if err := pushBlob(ctx, repository, blob); err != nil {
				return err
			}
		}

		// The protocol has no conditional write, so look as late as possible.
		looked = time.Now()
		switch existing, err := repository.Resolve(ctx, tag); {
		case errors.Is(err, errdef.ErrNotFound), isForbidden(err) && s.hasNoTags(ctx, repository, blobs[0]):
			err := repository.PushReference(ctx, manifest.Descriptor, bytes.NewReader(manifest.data), tag)
			if answer, ok := errors.AsType[errcode.Error](err); ok && answer.Code == "TAG_IMMUTABLE" { // shelf serve refuses the second writer
				return ocilayout.ErrTagTaken
			}
			return err
		case err == nil && existing.Digest != manifest.Digest:
			return ocilayout.ErrTagTaken
		default:
			return err
		}
	})

	if errors.Is(err, ErrNotFound) {
		return 0, fault.New(fault.Refused, "%s has no place for %s", s.host, s.path).
			WithHint("check the address; some registries need the project or repository to be created first")
	}

	atomic := s.client.served.Kind(s.host) != ""
	if err != nil || atomic {
		return 0, err
	}
	return max(time.Since(looked), time.Nanosecond), nil // a coarse clock may not have moved
}

func pushBlob(ctx context.Context, repository oras.Repository, blob blob) error {
	if exists, err := repository.Blobs().Exists(ctx, blob.Descriptor); exists || err != nil {
		return err
	}

	err := repository.Blobs().Push(ctx, blob.Descriptor, bytes.NewReader(blob.data))
	if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok && answer.Method == http.MethodPut {
		// An upload that was sent twice finds its session gone, though it may have arrived.
		if exists, _ := repository.Blobs().Exists(ctx, blob.Descriptor); exists {
			return nil
		}
	}
	return err
}
