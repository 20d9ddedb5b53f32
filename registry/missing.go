package registry

import (
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	oras "oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// Some registries refuse a request for what is only missing. Taking a real refusal
// for "missing" could overwrite a version, so each case here needs a second sign.

// A missingClient turns a repository's other ways of saying "missing" into a 404.
type missingClient struct {
	next  remote.Client
	store remoteStore
}

func (c missingClient) Do(req *http.Request) (*http.Response, error) {
	resp, err := c.next.Do(req)
	if err == nil && c.meansMissing(req, resp.StatusCode) {
		resp.StatusCode = http.StatusNotFound
	}
	return resp, err
}

func (c missingClient) meansMissing(req *http.Request, status int) bool {
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		return false
	}

	route, name := path.Split(strings.TrimPrefix(req.URL.Path, "/v2/"+c.store.path+"/"))
	switch route {
	case "referrers/":
		// Without the referrers API, Artifactory answers 406 and others 400 or 405.
		// On a 404, oras reads the fallback tag.
		return status == http.StatusNotAcceptable || status == http.StatusBadRequest || status == http.StatusMethodNotAllowed
	case "manifests/":
		// A virtual repository in Artifactory answers 403 for a missing tag.
		if status != http.StatusForbidden || !validTag(name) {
			return false
		}

		tags, err := c.store.tags(req.Context())
		return err == nil && !slices.Contains(tags, name)
	default:
		return false
	}
}

func isForbidden(err error) bool {
	answer, ok := errors.AsType[*errcode.ErrorResponse](err)
	return ok && answer.StatusCode == http.StatusForbidden
}

// hasNoTags reports whether the repository is new. One that is hidden has no list of
// tags either, but it would not show the blob that was just uploaded.
func (s remoteStore) hasNoTags(ctx context.Context, repository oras.Repository, uploaded blob) bool {
	readable, err := repository.Blobs().Exists(ctx, uploaded.Descriptor)
	if err != nil || !readable {
		return false
	}

	_, err = s.tags(ctx)
	return errors.Is(err, ErrNotFound)
}

// mayBeNew reports whether err, from listing r's versions, is what Quay answers for a
// missing repository: it gives a token, and then refuses it. Asking for the right to
// push would settle that, but it creates the repository, which a dry run must not.
func (r *Repository) mayBeNew(ctx context.Context, err error) bool {
	store, ok := r.store.(remoteStore)
	if !ok || !fault.Is(err, fault.Unauthorized) || store.client.served.Kind(store.host) != "" {
		return false
	}

	client, err := store.client.auth()
	if err != nil {
		return false
	}

	// The scheme is kept only once a token was given, so a wrong login ends here.
	scheme, err := client.Cache.GetScheme(ctx, oras.Reference{Registry: store.host}.Host())
	if err != nil || scheme != auth.SchemeBearer {
		return false
	}

	cataloged, _ := r.catalog().store.tags(ctx) // it may be missing too
	return !slices.Contains(cataloged, path.Base(r.location))
}
