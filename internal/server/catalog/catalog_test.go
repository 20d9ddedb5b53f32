package catalog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

func everything(string) bool { return true }

func publish(t testing.TB, namespace, name, version, description, requires string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	document := fmt.Sprintf("---\nname: %s\ndescription: %s\nmetadata:\n  shelf.requires: %q\n---\nAs of %s.\n", name, description, requires, version)
	testenv.WriteFiles(t, dir, map[string]string{"SKILL.md": document})
	_, err := registry.NewClient(registry.Options{}).Publish(t.Context(), dir, registry.PublishOptions{Registry: namespace, Version: version})
	require.NoError(t, err)
}

func listed(hits []Summary, _ int) (found []string) {
	for _, hit := range hits {
		found = append(found, hit.Repository+"@"+hit.Version)
	}
	return found
}

func TestFolderAndUpstreamGiveTheSameLibrary(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("SHELF_HOME", t.TempDir())
	for kind, start := range map[string]func(testing.TB) string{"folder": testing.TB.TempDir, "upstream": testenv.Registry} {
		t.Run(kind, func(t *testing.T) {
			root, ctx := start(t), t.Context()
			publish(t, root+"/org", "tides", "1.0.0", "Looks up tide tables.", "")
			publish(t, root+"/org", "tides", "2.0.0-rc.1", "Looks up tide tables.", "")
			publish(t, root+"/org", "sailing", "1.0.0", "Plans a trip around the tides.", "tides@^1")
			publish(t, root+"/team/deep", "charts", "0.1.0", "Draws charts.", "")
			lib, err := Open(ctx, Options{Location: root})
			require.NoError(t, err)

			assert.Equal(t, []string{"org/sailing@1.0.0", "org/tides@1.0.0", "team/deep/charts@0.1.0"}, listed(lib.Search("", everything, 0, 10)))
			assert.Equal(t, []string{"org/tides@1.0.0", "org/sailing@1.0.0"}, listed(lib.Search("tide", everything, 0, 10)))
			page, total := lib.Search("", func(repository string) bool { return strings.HasPrefix(repository, "org/") }, 1, 5)
			assert.Equal(t, []string{"org/tides@1.0.0"}, listed(page, total))
			assert.Equal(t, 2, total)
			assert.Equal(t, []string{"org/sailing@1.0.0"}, listed(lib.Dependants("", "org/tides", everything), 0))
			assert.Empty(t, lib.Dependants("", "org/tides", func(repository string) bool { return repository == "org/tides" }))

			bundle, err := lib.Bundle(ctx, "org/tides", "2.0.0-rc.1")
			require.NoError(t, err)
			assert.Contains(t, string(bundle.Files[0].Data), "As of 2.0.0-rc.1.")
			for _, name := range []string{"team/../org/tides", "/org/tides", "org/shelf-catalog", "org", ""} {
				_, err := lib.Skill(ctx, name)
				require.ErrorIs(t, err, registry.ErrNotFound, name)
			}

			publish(t, root+"/org", "tides", "1.1.0", "Predicts currents.", "")
			lib.Changed("org/tides")
			assert.Equal(t, []string{"org/tides@1.1.0"}, listed(lib.Search("currents", everything, 0, 10)))
			assert.Empty(t, listed(lib.Search("tables", everything, 0, 10)))

			publish(t, root+"/new", "knots", "1.0.0", "Ties knots.", "")
			_, err = lib.refresh(ctx)
			require.NoError(t, err)
			assert.Equal(t, []string{"new/knots@1.0.0"}, listed(lib.Search("knot", everything, 0, 10)))
		})
	}
}

func TestRemovedRepositoryIsForgotten(t *testing.T) {
	root := t.TempDir()
	publish(t, root, "tides", "1.0.0", "Looks up tide tables.", "")
	lib, err := Open(t.Context(), Options{Location: root})
	require.NoError(t, err)
	require.Len(t, listed(lib.Search("tide", everything, 0, 10)), 1)
	require.NoError(t, os.RemoveAll(filepath.Join(root, "tides")))
	_, err = lib.refresh(t.Context())
	require.NoError(t, err)
	assert.Empty(t, listed(lib.Search("tide", everything, 0, 10)))
}

func TestBundleCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	var cache bundleCache
	large := &skill.Bundle{Files: []skill.File{{Data: make([]byte, maxCachedBytes/2)}}}
	a, b, c := bundleID{name: "a"}, bundleID{name: "b"}, bundleID{name: "c"}
	cache.put(a, large)
	cache.put(b, large)
	require.NotNil(t, cache.get(a))
	cache.put(c, large)
	assert.True(t, cache.get(a) != nil && cache.get(b) == nil && cache.get(c) != nil)
}

func TestSavedSummariesNeverHideAChange(t *testing.T) {
	opts := Options{Location: t.TempDir(), CacheFile: filepath.Join(t.TempDir(), "state", "summaries.json")}
	restart := func() []string {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		lib, err := Open(ctx, opts)
		require.NoError(t, err)
		hits, total := lib.Search("", everything, 0, 10)
		for _, hit := range hits {
			_, err := lib.Export(ctx, hit)
			require.NoError(t, err)
		}
		return listed(hits, total)
	}

	for _, name := range []string{"charts", "knots", "tides"} {
		publish(t, opts.Location, name, "1.0.0", "Helps at sea.", "")
	}

	require.Len(t, restart(), 3)
	require.FileExists(t, opts.CacheFile)
	publish(t, opts.Location, "tides", "1.1.0", "Helps in port.", "")
	require.NoError(t, os.RemoveAll(filepath.Join(opts.Location, "charts")))
	assert.Equal(t, []string{"knots@1.0.0", "tides@1.1.0"}, restart())
	require.NoError(t, os.WriteFile(opts.CacheFile, []byte("{"), 0o600))
	assert.Equal(t, []string{"knots@1.0.0", "tides@1.1.0"}, restart())
}
