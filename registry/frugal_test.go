package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

func TestUnchangedPublishPullsNoManifest(t *testing.T) {
	var pulls, writes atomic.Int32
	proxy := proxyTo(testenv.Registry(t))
	namespace := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/manifests/") {
			pulls.Add(1)
		}
		if r.Method == http.MethodPut {
			writes.Add(1)
		}
		proxy.ServeHTTP(w, r)
	}) + "/team"

	dir := tides(t, "", "")
	first, err := newClient(t).Publish(t.Context(), dir, options{Registry: namespace})
	require.NoError(t, err)

	pulls.Store(0)
	writes.Store(0)
	for _, opts := range []options{{Registry: namespace}, {Registry: namespace, Bump: "patch"}, {Registry: namespace, Version: "0.1.0"}} {
		again, err := newClient(t).Publish(t.Context(), dir, opts)
		require.NoError(t, err)
		assert.Equal(t, registry.Unchanged, again.Status)
		assert.Equal(t, first.Digest, again.Digest)
	}
	assert.Zero(t, pulls.Load())
	assert.Zero(t, writes.Load())

	changed, err := newClient(t).Publish(t.Context(), tides(t, "", "more"), options{Registry: namespace, Bump: "patch"})
	require.NoError(t, err)
	assert.Equal(t, "0.1.1", changed.Version)
}

func TestNamesReadsLittleOfASharedHost(t *testing.T) {
	sorted := []string{"team-b/other", "team/knots", "team/tides"}
	for i := range 1000 {
		sorted = append(sorted, fmt.Sprintf("a/%04d", i), fmt.Sprintf("z/%04d", i))
	}
	slices.Sort(sorted)
	byAge := slices.Clone(sorted)
	slices.Reverse(byAge)

	both := []string{"knots", "tides"}
	for name, c := range map[string]struct {
		listed      []string
		seek        string
		catalog     bool
		want        []string
		maxRequests int32
	}{
		"sorted":                  {sorted, "works", true, both, 3},
		"sorted, with no catalog": {sorted, "works", false, both, 3},
		"start is ignored":        {sorted, "ignored", false, both, 14},
		"start is refused":        {sorted, "refused", false, both, 14},
		"by age":                  {byAge, "ignored", true, both[1:], 5},
		"by age, with no catalog": {byAge, "ignored", false, both, 21},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			host := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/v2/_catalog" {
					if !c.catalog {
						w.WriteHeader(http.StatusNotFound)
					}
					fmt.Fprint(w, `{"tags": ["tides"]}`)
					return
				}

				requests.Add(1)
				from, _ := strconv.Atoi(r.URL.Query().Get("from"))
				last := r.URL.Query().Get("last")
				if last != "" && c.seek == "refused" {
					w.WriteHeader(http.StatusBadRequest)
					return
				}
				if last != "" && c.seek == "works" {
					from, _ = slices.BinarySearch(c.listed, last)
				}

				to := min(from+100, len(c.listed))
				if to < len(c.listed) {
					w.Header().Set("Link", fmt.Sprintf(`</v2/_catalog?from=%d>; rel="next"`, to))
				}
				assert.NoError(t, json.NewEncoder(w).Encode(map[string][]string{"repositories": c.listed[from:to]}))
			})

			names, err := newClient(t).Names(t.Context(), host+"/team")
			require.NoError(t, err)
			assert.Equal(t, c.want, names)
			assert.LessOrEqual(t, requests.Load(), c.maxRequests)
		})
	}
}

func TestPrivateCatalogIsNamed(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		host := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })

		_, err := newClient(t).Names(t.Context(), host+"/team")
		require.ErrorContains(t, err, host+"/team/shelf-catalog is private")
		assert.Contains(t, fault.Hint(err), "make shelf-catalog public")
		assert.Contains(t, fault.Hint(err), "shelf login "+host)
	}
}
