package registry_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

// refusing is a namespace behind a proxy that forbids paths with a given part.
func refusing(t *testing.T, host, part string) string {
	proxy := proxyTo(host)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, part) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	}) + "/team"
}

func catalogOf(t *testing.T, client *registry.Client, namespace string) []string {
	entries, err := client.Catalog(t.Context(), namespace)
	require.NoError(t, err)
	var listed []string
	for _, entry := range entries {
		assert.Positive(t, entry.Tokens.Index)
		listed = append(listed, entry.Name+" "+entry.Version)
	}
	return listed
}

func TestConcurrentPublishersLoseNoEntry(t *testing.T) {
	namespace := refusing(t, testenv.Registry(t), "_catalog")
	var want []string
	var publishers sync.WaitGroup
	for i := range 16 {
		name := fmt.Sprintf("skill-%02d", i)
		want = append(want, name+" 1.0.0")
		client, dir := newClient(t), folder(t, map[string]string{"SKILL.md": document(name, "", "")})
		publishers.Go(func() {
			published, err := client.Publish(t.Context(), dir, options{Registry: namespace, Version: "1.0.0"})
			if assert.NoError(t, err) {
				assert.Empty(t, published.Warnings)
			}
		})
	}

	publishers.Wait()
	assert.Equal(t, want, catalogOf(t, newClient(t), namespace))
}

func TestSlowPublisherLeavesTheNewerEntry(t *testing.T) {
	host, client := testenv.Registry(t), newClient(t)
	namespace, proxy, newer := refusing(t, host, "_catalog"), proxyTo(host), tides(t, "", "newer")
	var overtaken atomic.Bool
	slow := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "catalog/manifests/tides") && !overtaken.Swap(true) {
			_, err := client.Publish(r.Context(), newer, options{Registry: namespace, Version: "2.0.0"})
			assert.NoError(t, err)
		}
		proxy.ServeHTTP(w, r)
	})

	for _, version := range []string{"1.0.0", "1.5.0", "3.0.0-rc.1"} {
		_, err := client.Publish(t.Context(), tides(t, "", version), options{Registry: slow + "/team", Version: version})
		require.NoError(t, err)
		assert.Equal(t, []string{"tides 2.0.0"}, catalogOf(t, client, namespace))
	}
}

func TestMissingEntryIsMergedAndRepaired(t *testing.T) {
	host, client, dir := testenv.Registry(t), newClient(t), tides(t, "", "")
	hosted := refusing(t, host, "_catalog")
	published, err := client.Publish(t.Context(), dir, options{Registry: refusing(t, host, registry.CatalogRepository)})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(published.Warnings, "\n"), "could not be updated")
	_, err = client.Catalog(t.Context(), hosted)
	assert.Equal(t, "no_catalog", string(fault.CodeOf(err)))

	_, err = client.Publish(t.Context(), folder(t, map[string]string{"SKILL.md": document("knots", "", "")}), options{Registry: hosted})
	require.NoError(t, err)
	both := []string{"knots 0.1.0", "tides 0.1.0"}
	assert.Equal(t, both, catalogOf(t, client, host+"/team"))
	assert.Equal(t, both[:1], catalogOf(t, client, hosted))

	published, err = client.Publish(t.Context(), dir, options{Registry: hosted})
	require.NoError(t, err)
	assert.Equal(t, registry.Unchanged, published.Status)
	assert.Equal(t, both, catalogOf(t, client, hosted))
}

func TestCatalogNameIsReserved(t *testing.T) {
	dir := folder(t, map[string]string{"SKILL.md": document(registry.CatalogRepository, "", "")})
	_, err := newClient(t).Publish(t.Context(), dir, options{Registry: t.TempDir()})
	assert.Equal(t, "invalid_name", string(fault.CodeOf(err)))
}
