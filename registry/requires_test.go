package registry_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
)

func TestUnmetRequirementsAreRefused(t *testing.T) {
	client, location := newClient(t), t.TempDir()
	release(t, client, location, "moon", "1.0.0 2.0.0! 3.0.0 4.0.0-rc.1")
	release(t, client, location, "draft", "1.0.0-rc.1")

	for lines, says := range map[string]string{
		"mooon":            "no such skill",
		"moon@^9":          "has only 4.0.0-rc.1, 3.0.0",
		"moon@^2":          "2.0.0 (yanked)",
		"draft":            "has only 1.0.0-rc.1",
		"moon@^1\nmoon@^3": "moon@^1 and moon@^3",
		"moon\nsun":        "requires sun",
	} {
		for _, dryRun := range []bool{true, false} {
			_, err := client.Publish(t.Context(), tides(t, requires(lines), ""), options{Registry: location, DryRun: dryRun})
			require.ErrorContains(t, err, says, lines)
			assert.Equal(t, "unmet_requirement", string(fault.CodeOf(err)))
			assert.NoDirExists(t, filepath.Join(location, "tides"))
		}
	}

	for _, lines := range []string{"moon", "moon@^1", "moon@>=1\nmoon@<2", "draft@^1.0.0-rc.1"} {
		result, err := client.Publish(t.Context(), tides(t, requires(lines), ""), options{Registry: location, DryRun: true})
		require.NoError(t, err, lines)
		assert.Empty(t, result.Warnings)
	}
}

func TestRequirementsOnAnotherHost(t *testing.T) {
	client, host := newClient(t), testenv.Registry(t)
	release(t, client, host+"/team", "moon", "1.0.0")
	moon, err := open(t, client, host+"/team/moon").Release(t.Context(), "1.0.0")
	require.NoError(t, err)

	publish := func(reference string) (*registry.Publication, error) {
		return client.Publish(t.Context(), tides(t, requires(reference), ""), options{Registry: t.TempDir()})
	}

	for _, rest := range []string{"moon", "moon@^1", "moon:1.0.0", "moon@" + moon.Manifest} {
		result, err := publish(host + "/team/" + rest)
		require.NoError(t, err, rest)
		assert.Empty(t, result.Warnings)
	}

	for _, rest := range []string{"mooon", "moon@^2", "moon:1.0.1", "moon:stable", "moon@soon", "moon@sha256:" + strings.Repeat("0", 64)} {
		_, err := publish(host + "/team/" + rest)
		assert.Equal(t, "unmet_requirement", string(fault.CodeOf(err)), rest)
	}

	result, err := publish(refusing(t, host, "moon") + "/moon")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "could not be checked")
}

func outcomes(t *testing.T, client *registry.Client, dir string, opts options) map[string]string {
	results, err := client.PublishAll(t.Context(), dir, opts)
	require.NoError(t, err)

	byName := map[string]string{}
	for _, result := range results {
		byName[result.Name] = string(result.Status)
		if result.Err != nil {
			byName[result.Name] = string(fault.CodeOf(result.Err))
		}
	}
	return byName
}

func TestOnlySiblingsThatPublishCount(t *testing.T) {
	files := map[string]string{"broken/SKILL.md": "---\nname: broken\n" + requires("c") + "---\n"}
	for name, lines := range map[string]string{
		"yin": "yang", "yang": "yin@^0.1",
		"a": "b", "b": "a\ntypo",
		"c": "broken", "d": "c",
		"greedy": "yin@^2",
	} {
		files[name+"/SKILL.md"] = document(name, requires(lines), "")
	}

	client, dir, location := newClient(t), folder(t, files), t.TempDir()

	for _, dryRun := range []bool{true, false} {
		assert.Equal(t, map[string]string{
			"yin": "published", "yang": "published",
			"a": "sibling_failed", "b": "unmet_requirement",
			"broken": "invalid_skill", "c": "sibling_failed", "d": "sibling_failed",
			"greedy": "unmet_requirement",
		}, outcomes(t, client, dir, options{Registry: location, DryRun: dryRun}))
	}

	names, err := client.Names(t.Context(), location)
	require.NoError(t, err)
	assert.Equal(t, []string{"yang", "yin"}, names)
}

func TestAnUnchangedSiblingThatIsYankedDoesNotCount(t *testing.T) {
	client, location := newClient(t), t.TempDir()
	release(t, client, location, "moon", "0.1.0!")
	dir := folder(t, map[string]string{"moon/SKILL.md": document("moon", "", "0.1.0"), "tides/SKILL.md": document("tides", requires("moon"), "")})

	assert.Equal(t, map[string]string{"moon": "unchanged", "tides": "unmet_requirement"}, outcomes(t, client, dir, options{Registry: location}))
}

func TestASiblingThatTheRegistryRefusesDoesNotCount(t *testing.T) {
	proxy := proxyTo(testenv.Registry(t))
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/moon/manifests/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		proxy.ServeHTTP(w, r)
	})

	dir := folder(t, map[string]string{"moon/SKILL.md": document("moon", "", ""), "tides/SKILL.md": document("tides", requires("moon"), "")})

	assert.Equal(t, map[string]string{"moon": "denied", "tides": "sibling_failed"}, outcomes(t, newClient(t), dir, options{Registry: host}))
}
