package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

func TestWellKnownOffersOnlyWhatIsReadableAndUnambiguous(t *testing.T) {
	root, client, ctx := t.TempDir(), registry.NewClient(registry.Options{}), t.Context()
	open := func(name string) *registry.Repository {
		repository, err := client.Repository(filepath.Join(root, name))
		require.NoError(t, err)
		return repository
	}

	for _, repository := range []string{"org/tides", "org/knots", "team/knots", "org/sub/tides", "team/charts", "org/old", "org/broken", "secret/plans"} {
		name := path.Base(repository)
		dir := filepath.Join(t.TempDir(), name)
		testenv.WriteFiles(t, dir, map[string]string{"SKILL.md": "---\nname: " + name + "\ndescription: From " + repository + "\n---\n", "page.html": "<script></script>"})
		_, err := client.Publish(ctx, dir, registry.PublishOptions{Registry: filepath.Join(root, path.Dir(repository)), Version: "1.0.0"})
		require.NoError(t, err)
	}

	_, err := open("org/old").Yank(ctx, "1.0.0", "outdated")
	require.NoError(t, err)
	broken, err := open("org/broken").Release(ctx, "1.0.0")
	require.NoError(t, err)
	require.NoError(t, os.Remove(filepath.Join(root, "org/broken/blobs", strings.Replace(broken.Layer, ":", "/", 1))))

	lib, err := catalog.Open(ctx, catalog.Options{Location: root})
	require.NoError(t, err)
	handler := wellKnown(lib, func(*http.Request) func(string) bool {
		return func(repository string) bool { return !strings.HasPrefix(repository, "secret/") }
	})
	get := func(address string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, address, nil))
		return response
	}

	for namespace, want := range map[string][]string{"": {"team/charts"}, "/org": {"org/knots", "org/tides"}, "/secret": nil, "/absent": nil} {
		for _, place := range []string{"/.well-known/agent-skills/", "/.well-known/skills/"} {
			var document discoveryDocument
			require.NoError(t, json.Unmarshal(get(namespace+place+"index.json").Body.Bytes(), &document))
			var offered []string
			for _, entry := range document.Skills {
				offered = append(offered, strings.TrimPrefix(entry.Description, "From "))
				if document.Schema != "" {
					assert.Equal(t, entry.Digest, digest.FromBytes(get(namespace+place+entry.URL).Body.Bytes()).String())
					continue
				}

				assert.Equal(t, []string{"SKILL.md", "page.html"}, entry.Files)
				file := get(namespace + place + entry.Name + "/page.html")
				assert.Equal(t, "<script></script>", file.Body.String())
				assert.Equal(t, "text/plain; charset=utf-8", file.Header().Get("Content-Type"))
			}

			assert.Equal(t, want, offered, namespace+place)
		}
	}

	for _, address := range []string{
		"/.well-known/agent-skills/secret/plans/1.0.0.tar.gz",
		"/org/.well-known/agent-skills/../secret/plans/1.0.0.tar.gz",
		"/secret/.well-known/skills/plans/SKILL.md",
		"/.well-known/skills/charts/absent.md",
	} {
		assert.Equal(t, http.StatusNotFound, get(address).Code, address)
	}
}
