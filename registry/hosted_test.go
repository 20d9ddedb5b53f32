package registry_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

func refuse(w http.ResponseWriter, status int, code, detail string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"errors": [{"code": %q, "message": "no", "detail": %s}]}`, code, detail)
}

// likeGitLab takes only some of the media types that GitLab lists, wherever they stand.
func likeGitLab(next http.Handler) http.HandlerFunc {
	mediaTypes := regexp.MustCompile(`"(?:mediaType|artifactType)":"([^"]+)"`)
	listed := []string{
		"application/vnd.oci.image.manifest.v1+json", "application/vnd.oci.image.index.v1+json",
		"application/vnd.oci.image.layer.v1.tar+gzip", "application/vnd.oci.empty.v1+json",
		"application/vnd.unknown.config.v1+json", "application/octet-stream",
	}

	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/") {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			for _, match := range mediaTypes.FindAllStringSubmatch(string(body), -1) {
				if !slices.Contains(listed, match[1]) {
					refuse(w, http.StatusBadRequest, "MANIFEST_INVALID", `"unknown media type: `+match[1]+`"`)
					return
				}
			}
		}
		next.ServeHTTP(w, r)
	}
}

// likeArtifactory has no referrers API, and forbids a manifest that is missing.
func likeArtifactory(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/referrers/") {
			w.WriteHeader(http.StatusNotAcceptable)
			return
		}

		if r.Method != http.MethodPut && strings.Contains(r.URL.Path, "/manifests/") {
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			if answer.Code == http.StatusNotFound {
				refuse(w, http.StatusForbidden, "UNAUTHORIZED", `{"manifest": "team/tides"}`)
				return
			}
		}
		next.ServeHTTP(w, r)
	}
}

func TestHostedRegistriesKeepEverything(t *testing.T) {
	private, public, err := registry.GenerateKey("p")
	require.NoError(t, err)
	key, err := registry.ParsePrivateKey(private, func() (string, error) { return "p", nil })
	require.NoError(t, err)
	publicKey, err := registry.ParsePublicKey(public)
	require.NoError(t, err)

	for name, like := range map[string]func(http.Handler) http.HandlerFunc{"GitLab": likeGitLab, "Artifactory": likeArtifactory} {
		t.Run(name, func(t *testing.T) {
			var writes atomic.Int32
			hosted := like(proxyTo(testenv.Registry(t)))
			namespace := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPut {
					writes.Add(1)
				}
				hosted(w, r)
			}) + "/team"

			ctx, client, dir := t.Context(), newClient(t), tides(t, "", "")
			local, err := client.Publish(ctx, dir, options{Registry: t.TempDir()})
			require.NoError(t, err)
			published, err := client.Publish(ctx, dir, options{Registry: namespace, Key: key})
			require.NoError(t, err)
			assert.Empty(t, published.Warnings)

			repository := open(t, client, published.Repository)
			release, err := repository.Release(ctx, "0.1.0")
			require.NoError(t, err)
			pulled, err := repository.Pull(ctx, release.Layer, "tides")
			require.NoError(t, err)
			assert.Equal(t, []string{published.Digest, local.Hash, local.Hash}, []string{release.Manifest, release.Hash, pulled.Hash()})
			_, err = repository.Release(ctx, "9.9.9")
			require.ErrorIs(t, err, registry.ErrNotFound)

			signatures, err := repository.Signatures(ctx, published.Digest)
			require.NoError(t, err)
			require.Len(t, signatures, 1)
			assert.True(t, signatures[0].Verify(publicKey))

			writes.Store(0)
			_, err = client.Publish(ctx, dir, options{Registry: namespace, Key: key})
			require.NoError(t, err)
			assert.Zero(t, writes.Load(), "an unchanged publish writes nothing")

			entries, err := client.Catalog(ctx, namespace)
			require.NoError(t, err)
			require.Len(t, entries, 1)
			assert.Equal(t, "0.1.0", entries[0].Version)
			_, err = open(t, client, namespace+"/"+registry.CatalogRepository).Release(ctx, "tides")
			assert.Equal(t, fault.NotASkill, fault.CodeOf(err))

			yank, err := repository.Yank(ctx, "0.1.0", "wrong tables")
			require.NoError(t, err)
			assert.Empty(t, yank.Warnings)
			yanked, err := new(registry.YankCheck).Yanked(ctx, open(t, newClient(t), published.Repository))
			require.NoError(t, err)
			assert.Equal(t, []registry.Version{{Version: "0.1.0", Tag: "0.1.0", Yanked: true, Reason: "wrong tables"}}, yanked)
		})
	}
}

func TestARealRefusalOverwritesNothing(t *testing.T) {
	client, host := newClient(t), testenv.Registry(t)
	first, err := client.Publish(t.Context(), tides(t, "", "First"), options{Registry: host + "/team"})
	require.NoError(t, err)

	// Each lets anyone write, and says at first that the repository has no tags.
	for name, c := range map[string]struct {
		laterTags   int
		blobsHidden bool
	}{
		"the tag is listed":        {laterTags: http.StatusOK},
		"the list is refused":      {laterTags: http.StatusForbidden},
		"the repository is hidden": {laterTags: http.StatusNotFound, blobsHidden: true},
	} {
		var lists atomic.Int32
		front := serve(t, func(w http.ResponseWriter, r *http.Request) {
			listing := strings.HasSuffix(r.URL.Path, "/tags/list")
			switch {
			case listing && lists.Add(1) == 1:
				w.WriteHeader(http.StatusNotFound)
			case listing && c.laterTags != http.StatusOK:
				w.WriteHeader(c.laterTags)
			case r.Method == http.MethodHead && (c.blobsHidden || strings.Contains(r.URL.Path, "/manifests/")):
				w.WriteHeader(http.StatusForbidden)
			default:
				proxyTo(host).ServeHTTP(w, r)
			}
		})

		_, err := client.Publish(t.Context(), tides(t, "", "Second"), options{Registry: front + "/team"})
		assert.Equal(t, fault.Denied, fault.CodeOf(err), "%s: %v", name, err)

		release, err := open(t, client, first.Repository).Release(t.Context(), "0.1.0")
		require.NoError(t, err)
		assert.Equal(t, first.Hash, release.Hash, name)
	}
}

func TestDryRunWhereAMissingRepositoryIsUnauthorized(t *testing.T) {
	for name, c := range map[string]struct {
		wrongLogin, cataloged, write, passes bool
	}{
		"a new skill":     {passes: true},
		"a wrong login":   {wrongLogin: true},
		"a private skill": {cataloged: true},
		"a real publish":  {write: true},
	} {
		host := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/token" && !c.wrongLogin:
				assert.Equal(t, c.write, strings.Contains(r.URL.RawQuery, "push"), "asking to push creates the repository")
				fmt.Fprint(w, `{"token": "t"}`)
			case strings.Contains(r.URL.Path, registry.CatalogRepository) && c.cataloged:
				fmt.Fprint(w, `{"tags": ["tides"]}`)
			default:
				w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
				refuse(w, http.StatusUnauthorized, "UNAUTHORIZED", "{}")
			}
		})

		result, err := newClient(t).Publish(t.Context(), tides(t, "", ""), options{Registry: host + "/team", DryRun: !c.write})
		if !c.passes {
			assert.Equal(t, fault.Unauthorized, fault.CodeOf(err), name)
			continue
		}

		require.NoError(t, err)
		assert.Contains(t, strings.Join(result.Warnings, "\n"), "is either new or hidden from you")
	}
}

func TestErrorsKeepTheRegistrysDetail(t *testing.T) {
	for _, c := range []struct {
		status       int
		detail, want string
	}{
		{http.StatusBadRequest, `"over\nquota"`, "DENIED no: over quota"},
		{http.StatusForbidden, `{"policy": "frozen"}`, `DENIED no: {"policy":"frozen"}`},
		{http.StatusForbidden, `{}`, "DENIED no"},
		{http.StatusUnauthorized, `"the token expired"`, "DENIED no: the token expired"},
	} {
		host := serve(t, func(w http.ResponseWriter, _ *http.Request) { refuse(w, c.status, "DENIED", c.detail) })
		_, err := open(t, newClient(t), host+"/tides").Versions(t.Context())
		require.Error(t, err)
		assert.True(t, strings.HasSuffix(err.Error(), c.want), err.Error())
	}
}
