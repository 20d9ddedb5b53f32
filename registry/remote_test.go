package registry_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func proxyTo(host string) http.Handler {
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: host})
		r.SetXForwarded()
	}}
}

func TestPagedTags(t *testing.T) {
	pages := []string{`"1", "1.10.0", "1.2"`, ``, `"1.9.0", "2.0.0-rc.1", "01.2.3", "latest", "sha256-abc"`, `"v1.9.0", "v1.2.3"`}
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		if page+1 < len(pages) || strings.Contains(r.URL.Path, "endless") {
			w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, r.URL.Path, (page+1)%len(pages)))
		}
		fmt.Fprintf(w, `{"tags": [%s]}`, pages[page])
	})

	versions, err := open(t, newClient(t), host+"/tides").Versions(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []registry.Version{
		{Version: "2.0.0-rc.1", Tag: "2.0.0-rc.1"}, {Version: "1.10.0", Tag: "1.10.0"}, {Version: "1.9.0", Tag: "1.9.0"}, {Version: "1.2.3", Tag: "v1.2.3"},
	}, versions)
	_, err = open(t, newClient(t), host+"/endless").Versions(t.Context())
	assert.Equal(t, "limit", string(fault.CodeOf(err)))
}

func TestPullIsOneRequestUnlessCut(t *testing.T) {
	bundle, err := skill.Load(tides(t, "", ""))
	require.NoError(t, err)
	layer, err := bundle.Pack("tides")
	require.NoError(t, err)
	var requests atomic.Int32
	repository := open(t, newClient(t), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(layer)))
		if requests.Add(1) == 2 {
			_, _ = w.Write(layer[:20])
		} else {
			_, _ = w.Write(layer)
		}
	})+"/tides")

	for _, want := range []int32{1, 3} {
		pulled, err := repository.Pull(t.Context(), digest.FromBytes(layer).String(), "tides")
		require.NoError(t, err)
		assert.Equal(t, bundle.Files, pulled.Files)
		assert.Equal(t, want, requests.Load())
	}

	_, err = repository.Pull(t.Context(), digest.FromString("other").String(), "tides")
	assert.Equal(t, "digest_mismatch", string(fault.CodeOf(err)))
}

func TestOversizedLayerAndRefusedCatalog(t *testing.T) {
	client, host := newClient(t), serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "catalog") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Length", "9000000000")
	})

	_, err := open(t, client, host+"/tides").Pull(t.Context(), digest.FromString("").String(), "tides")
	assert.Equal(t, "limit", string(fault.CodeOf(err)))
	_, err = client.Names(t.Context(), host+"/team")
	assert.Equal(t, "no_catalog", string(fault.CodeOf(err)))
}

func TestPublishOutlastsThrottlingAndLostAnswers(t *testing.T) {
	proxy := proxyTo(testenv.Registry(t))
	var posts, puts atomic.Int32
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost && posts.Add(1) == 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case r.Method == http.MethodPut && puts.Add(1)%2 == 1:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			proxy.ServeHTTP(w, r)
		}
	})

	client := newClient(t)
	result, err := client.Publish(t.Context(), tides(t, "", ""), options{Registry: host})
	require.NoError(t, err)
	release, err := open(t, client, host+"/tides").Release(t.Context(), "0.1.0")
	require.NoError(t, err)
	assert.Equal(t, result.Digest, release.Manifest)
}

func TestSiblingsGoFirst(t *testing.T) {
	proxy := proxyTo(testenv.Registry(t))
	tagged := make(chan string, 3)
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/manifests/0.1.0") {
			tagged <- strings.Split(r.URL.Path, "/")[2]
		}
		proxy.ServeHTTP(w, r)
	})

	dir := folder(t, map[string]string{"a/SKILL.md": document("a", requires("b"), ""), "b/SKILL.md": document("b", requires("c"), ""), "c/SKILL.md": document("c", "", "")})
	_, err := newClient(t).PublishAll(t.Context(), dir, options{Registry: host})
	require.NoError(t, err)
	require.Len(t, tagged, 3)
	assert.Equal(t, "cba", <-tagged+<-tagged+<-tagged)
}

func TestPrivateCA(t *testing.T) {
	server := httptest.NewUnstartedServer(proxyTo(testenv.Registry(t)))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	ca := folder(t, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	dir, opts := tides(t, "", ""), options{Registry: server.Listener.Addr().String() + "/team"}

	_, err := newClient(t).Publish(t.Context(), dir, opts)
	assert.Contains(t, fault.Hint(err), "--ca-file", "%v", err)
	t.Setenv("SHELF_CA_FILE", filepath.Join(ca, "ca.pem"))
	_, err = registry.NewClient(registry.Options{}).Publish(t.Context(), dir, opts)
	assert.NoError(t, err)
}

func TestBearerTokenIsFetchedOnce(t *testing.T) {
	var tokens atomic.Int32
	repository := open(t, newClient(t), serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			tokens.Add(1)
			fmt.Fprint(w, `{"token": "anonymous"}`)
		case r.Header.Get("Authorization") == "Bearer anonymous":
			fmt.Fprint(w, `{"tags": ["1.0.0"]}`)
		default:
			w.Header().Set("Www-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",scope="repository:tides:pull"`, r.Host))
			w.WriteHeader(http.StatusUnauthorized)
		}
	})+"/tides")

	for range 3 {
		versions, err := repository.Versions(t.Context())
		require.NoError(t, err)
		assert.Len(t, versions, 1)
	}

	assert.EqualValues(t, 1, tokens.Load())
}

const credentialHelper = `#!/bin/sh
case $1 in
store) cat > "$0.saved" ;;
erase) rm "$0.saved" ;;
get) cat "$0.saved" 2>/dev/null || { echo "credentials not found in native keychain"; exit 1; } ;;
esac
`

func TestLogin(t *testing.T) {
	host := testenv.PrivateRegistry(t)
	for name, config := range map[string]string{
		// An entry for some host keeps shelf from looking for the machine's own keychain.
		"file":   `{"psFormat": "kept", "auths": {"other.test": {}}}`,
		"helper": `{"psFormat": "kept", "credsStore": "shelftest"}`,
	} {
		t.Run(name, func(t *testing.T) {
			client, dir, opts := newClient(t), tides(t, "", ""), options{Registry: host + "/" + name}
			docker := os.Getenv("DOCKER_CONFIG")
			testenv.WriteFiles(t, docker, map[string]string{"config.json": config, "docker-credential-shelftest": credentialHelper})
			t.Setenv("PATH", docker+string(os.PathListSeparator)+os.Getenv("PATH"))
			publish := func() error {
				_, err := registry.NewClient(registry.Options{}).Publish(t.Context(), dir, opts)
				return err
			}

			_, err := client.Login(t.Context(), host, testenv.RegistryUser, "wrong")
			assert.Equal(t, "unauthorized", string(fault.CodeOf(err)))
			assert.Equal(t, "run shelf login "+host, fault.Hint(publish()))

			login, err := client.Login(t.Context(), opts.Registry, testenv.RegistryUser, testenv.RegistryPassword)
			require.NoError(t, err)
			assert.Equal(t, name == "file", login.Unencrypted)
			require.NoError(t, publish())

			for _, want := range []bool{true, false} {
				_, removed, err := client.Logout(t.Context(), host)
				require.NoError(t, err)
				assert.Equal(t, want, removed)
			}

			assert.Equal(t, "unauthorized", string(fault.CodeOf(publish())))
			saved, err := os.ReadFile(login.Config)
			require.NoError(t, err)
			assert.Contains(t, string(saved), "kept")
		})
	}
}
