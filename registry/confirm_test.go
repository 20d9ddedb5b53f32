package registry_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

// Both publishers find the tag free, and the second write lands on the first.
func TestOnlyOneOfTwoPublishersWins(t *testing.T) {
	host := testenv.Registry(t)
	proxy := proxyTo(host)
	isVersionWrite := func(r *http.Request) bool {
		return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/manifests/0.1.0")
	}

	secondIsReady, firstHasWritten, secondHasWritten := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var loserWrites []string
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-firstHasWritten:
			if r.Method == http.MethodPut || r.Method == http.MethodPost {
				loserWrites = append(loserWrites, r.URL.Path)
			}
		default:
		}

		if !isVersionWrite(r) {
			proxy.ServeHTTP(w, r)
			return
		}

		proxy.ServeHTTP(httptest.NewRecorder(), r)
		close(firstHasWritten)
		<-secondHasWritten
		w.WriteHeader(http.StatusCreated)
	})

	second := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if isVersionWrite(r) {
			close(secondIsReady)
			<-firstHasWritten
			defer close(secondHasWritten)
		}
		proxy.ServeHTTP(w, r)
	})

	client, winning := newClient(t), tides(t, "", "second")
	var won *registry.Publication
	var winner sync.WaitGroup
	winner.Go(func() {
		var err error
		won, err = client.Publish(t.Context(), winning, options{Registry: second + "/team"})
		assert.NoError(t, err)
	})

	<-secondIsReady
	_, err := client.Publish(t.Context(), tides(t, "", "first"), options{Registry: first + "/team"})
	winner.Wait()
	assert.Equal(t, "version_exists", string(fault.CodeOf(err)))
	assert.Empty(t, loserWrites)

	require.NotNil(t, won)
	stored, err := open(t, client, host+"/team/tides").Release(t.Context(), "0.1.0")
	require.NoError(t, err)
	assert.Equal(t, won.Hash, stored.Hash)
	assert.Equal(t, []string{"tides 0.1.0"}, catalogOf(t, client, host+"/team"))
}

func TestTagsAreReadBackTogetherAndOnlyWhereWritesCanCollide(t *testing.T) {
	proxy := proxyTo(testenv.Registry(t))
	dir := folder(t, map[string]string{"a/SKILL.md": document("a", requires("b"), ""), "b/SKILL.md": document("b", "", "")})

	for namespace, want := range map[string]string{
		"plain":  "HEAD PUT HEAD PUT HEAD HEAD",
		"atomic": "HEAD PUT HEAD PUT",
	} {
		var mu sync.Mutex
		var methods []string
		host := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/manifests/0.1.0") && r.Method != http.MethodGet {
				mu.Lock()
				methods = append(methods, r.Method)
				mu.Unlock()
			}

			if namespace == "atomic" {
				w.Header().Set("Shelf-Registry", "shared")
			}
			proxy.ServeHTTP(w, r)
		})

		assert.Equal(t, map[string]string{"a": "published", "b": "published"}, outcomes(t, newClient(t), dir, options{Registry: host + "/" + namespace}))
		assert.Equal(t, want, strings.Join(methods, " "))
	}
}
