package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

type options = registry.PublishOptions

// newClient has credentials of its own.
func newClient(t *testing.T) *registry.Client {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	t.Setenv("SHELF_CA_FILE", "")
	return registry.NewClient(registry.Options{})
}

func document(name, more, body string) string {
	return "---\nname: " + name + "\ndescription: Reads tide tables.\n" + more + "---\n" + body + "\n"
}

func requires(lines string) string { return fmt.Sprintf("metadata:\n  shelf.requires: %q\n", lines) }

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, files)
	return dir
}

func tides(t *testing.T, more, body string) string {
	return folder(t, map[string]string{"SKILL.md": document("tides", more, body), "scripts/run.sh": "#!/bin/sh\n"})
}

func open(t *testing.T, client *registry.Client, location string) *registry.Repository {
	repository, err := client.Repository(location)
	require.NoError(t, err)
	return repository
}

// onEachRegistry runs a test on a folder and on a real server.
func onEachRegistry(t *testing.T, test func(t *testing.T, client *registry.Client, location string)) {
	t.Run("folder", func(t *testing.T) { test(t, newClient(t), filepath.Join(t.TempDir(), "my registry")) })
	t.Run("docker-registry", func(t *testing.T) { test(t, newClient(t), testenv.Registry(t)+"/team") })
}

func TestRoundTrip(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, client *registry.Client, location string) {
		dir := folder(t, map[string]string{"SKILL.md": document("周报", requires("moon@^1"), "Body"), "run.sh": "#!/bin/sh\n", ".skillignore": "draft.md\n", "draft.md": "x"})
		_, err := client.Publish(t.Context(), folder(t, map[string]string{"SKILL.md": document("moon", "", "")}), options{Registry: location, Version: "1.0.0"})
		require.NoError(t, err)
		repository := open(t, client, location+"/"+registry.RepositoryName("周报"))
		planned, err := client.Publish(t.Context(), dir, options{Registry: location, DryRun: true})
		require.NoError(t, err)
		_, err = repository.Versions(t.Context())
		require.ErrorIs(t, err, registry.ErrNotFound)

		published, err := client.Publish(t.Context(), dir, options{Registry: location})
		require.NoError(t, err)
		assert.Equal(t, planned, published)
		assert.Equal(t, []skill.LeftOut{{Path: "draft.md", Reason: skill.ReasonIgnored}}, published.LeftOut)

		source, err := skill.Load(dir)
		require.NoError(t, err)
		for _, wanted := range []string{"0.1.0", published.Digest} {
			release, err := repository.Release(t.Context(), wanted)
			require.NoError(t, err)
			assert.Equal(t, &registry.Release{
				Name: "周报", Version: "0.1.0", Description: "Reads tide tables.", Frontmatter: source.Frontmatter, Hash: source.Hash(),
				Requires: []skill.Requirement{{Name: "moon", Range: "^1"}}, Tokens: index.Measure(source), Manifest: published.Digest, Layer: release.Layer,
			}, release)

			pulled, err := repository.Pull(t.Context(), release.Layer, release.Name)
			require.NoError(t, err)
			assert.Equal(t, source.Files, pulled.Files)
		}

		_, err = repository.Release(t.Context(), "9.0.0")
		require.ErrorIs(t, err, registry.ErrNotFound)

		_, err = client.Publish(t.Context(), tides(t, "", ""), options{Registry: location + "/deeper"})
		require.NoError(t, err)
		names, err := client.Names(t.Context(), location)
		require.NoError(t, err)
		assert.Equal(t, []string{"moon", registry.RepositoryName("周报")}, names)
	})
}

func TestVersionRules(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, client *registry.Client, location string) {
		for i, step := range []struct{ frontmatter, body, version, bump, want string }{
			{"", "a", "", "", "published 0.1.0"},
			{"", "a", "", "", "unchanged 0.1.0"},
			{"", "b", "", "", "version_exists"},
			{"", "b", "0.1", "", "version_exists"},
			{"", "a", "", "major", "unchanged 0.1.0"},
			{"", "b", "", "patch", "published 0.1.1"},
			{"version: 1.10\n", "b", "", "", "published 1.10.0"},
			{"version: 1.10\n", "b", "v1.9", "", "published 1.9.0"},
			{"version: 1.10\n", "c", "", "", "version_exists"},
			{"version: 1.10\n", "c", "", "minor", "published 1.11.0"},
			{"version: 1.10\n", "b", "", "", "unchanged 1.10.0"},
			{"version: 1.0.0\nmetadata:\n  version: 2.0.0-rc.1\n", "c", "", "", "published 2.0.0-rc.1"},
			{"version: 1.10\n", "c", "", "patch", "unchanged 1.11.0"},
			{"", "d", "", "patch", "published 1.11.1"},
			{"", "e", "", "major", "published 2.0.0"},
			{"version: 4.0.0+build\n", "e", "", "", "bad_version"},
			{"", "e", "4.0.0+build", "", "usage"},
			{"", "e", "latest", "", "usage"},
			{"", "e", "", "tiny", "usage"},
			{"", "e", "4.0.0", "patch", "usage"},
		} {
			result, err := client.Publish(t.Context(), tides(t, step.frontmatter, step.body), options{Registry: location, Version: step.version, Bump: step.bump})
			got := string(fault.CodeOf(err))
			if err == nil {
				got = string(result.Status) + " " + result.Version
			}

			require.Equal(t, step.want, got, "step %d: %v", i, err)
		}
	})
}

func TestDigestIgnoresPathAndTime(t *testing.T) {
	client, first, second := newClient(t), tides(t, "", "a"), tides(t, "", "a")
	past := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	require.NoError(t, os.Chtimes(filepath.Join(second, "SKILL.md"), past, past))
	require.NoError(t, os.Chmod(filepath.Join(second, "SKILL.md"), 0o600))
	one, err := client.Publish(t.Context(), first, options{Registry: t.TempDir()})
	require.NoError(t, err)
	two, err := client.Publish(t.Context(), second, options{Registry: t.TempDir()})
	require.NoError(t, err)
	assert.Equal(t, one.Digest, two.Digest)
	manifest, err := os.ReadFile(blobPath(one.Repository, one.Digest))
	require.NoError(t, err)
	assert.NotContains(t, string(manifest), "created")
}

func blobPath(repository, digest string) string {
	return filepath.Join(repository, "blobs", "sha256", digest[len("sha256:"):])
}

func TestRacingPublishers(t *testing.T) {
	const racers = 6
	for winners, opts := range map[int]options{1: {Version: "1.0.0"}, racers: {Bump: "patch"}} {
		client := newClient(t)
		opts.Registry = t.TempDir()
		results := make([]*registry.Publication, racers)
		var group sync.WaitGroup
		for i := range racers {
			dir := tides(t, "", fmt.Sprint(i))
			group.Go(func() {
				var err error
				if results[i], err = client.Publish(t.Context(), dir, opts); err != nil {
					assert.Equal(t, "version_exists", string(fault.CodeOf(err)))
				}
			})
		}

		group.Wait()
		results = slices.DeleteFunc(results, func(p *registry.Publication) bool { return p == nil })
		require.Len(t, results, winners)
		for _, result := range results {
			release, err := open(t, client, result.Repository).Release(t.Context(), result.Version)
			require.NoError(t, err)
			assert.Equal(t, result.Hash, release.Hash)
		}
	}
}

func TestRefusals(t *testing.T) {
	token := "ghp_" + "Zq8rT2mXv9Lk4Wn7Bc1Hd6Fy3Js0Pa5UgE2o"
	for content, code := range map[string]string{
		"No frontmatter":                        "invalid_skill",
		"---\nname: a\n---\n":                   "invalid_skill",
		"---\ndescription: Unnamed.\n---\n":     "invalid_name",
		document("../x", "", ""):                "invalid_name",
		document("shelf", "", ""):               "invalid_name",
		document("a__0123456789abcdef", "", ""): "invalid_name",
		document("a", "", token):                "secret",
	} {
		location := filepath.Join(t.TempDir(), "registry")
		_, err := newClient(t).Publish(t.Context(), folder(t, map[string]string{"SKILL.md": content}), options{Registry: location})
		require.Error(t, err, content)
		assert.Equal(t, code, string(fault.CodeOf(err)), content)
		assert.Contains(t, err.Error(), "SKILL.md")
		assert.NotContains(t, err.Error(), token)
		assert.NoDirExists(t, location)
	}

	client, dir := newClient(t), folder(t, map[string]string{"SKILL.md": document("Tide Tables", "", "sk-your-key-here")})
	inside := options{Registry: filepath.Join(dir, "registry"), Bump: "patch"}
	result, err := client.Publish(t.Context(), dir, inside)
	require.NoError(t, err)
	assert.Equal(t, "tide-tables", result.Name)
	_, err = client.Publish(t.Context(), dir, inside)
	assert.ErrorContains(t, err, "inside the skill")
}

func TestPublishAll(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, client *registry.Client, location string) {
		dir := folder(t, map[string]string{
			"skills/app/SKILL.md":       document("app", requires("base"), ""),
			"skills/app/inner/SKILL.md": document("inner", "", ""),
			"skills/base/SKILL.md":      document("base", "", ""),
			"docs/ja/base/SKILL.md":     document("base", "", "Translated"),
			"skills/broken/SKILL.md":    "---\nname: broken\n---\n",
			"skills/needy/SKILL.md":     document("needy", requires("broken"), ""),
			"skills/yin/SKILL.md":       document("yin", requires("yang"), ""),
			"skills/yang/SKILL.md":      document("yang", requires("yin"), ""),
		})

		run := func() map[string]string {
			results, err := client.PublishAll(t.Context(), dir, options{Registry: location, Bump: "patch"})
			require.NoError(t, err)
			outcomes := map[string]string{}
			for _, result := range results {
				relative, err := filepath.Rel(dir, result.Dir)
				require.NoError(t, err)
				outcomes[filepath.ToSlash(relative)] = string(result.Status) + result.Version
				assert.Empty(t, result.Warnings)
				assert.Equal(t, result.Status == registry.Failed, result.Err != nil)
			}
			return outcomes
		}

		want := map[string]string{
			"skills/app": "published0.1.0", "skills/base": "published0.1.0", "skills/yin": "published0.1.0", "skills/yang": "published0.1.0",
			"skills/app/inner": "skipped", "docs/ja/base": "skipped", "skills/broken": "failed", "skills/needy": "failed",
		}

		assert.Equal(t, want, run())

		testenv.WriteFiles(t, dir, map[string]string{"skills/base/more.md": "More"})
		want["skills/base"] = "published0.1.1"
		want["skills/app"], want["skills/yin"], want["skills/yang"] = "unchanged0.1.0", "unchanged0.1.0", "unchanged0.1.0"
		assert.Equal(t, want, run())

		_, err := client.Publish(t.Context(), dir, options{Registry: location})
		assert.Contains(t, fault.Hint(err), "--all")
	})
}

func TestDamagedBlobsAreRefused(t *testing.T) {
	client := newClient(t)
	result, err := client.Publish(t.Context(), tides(t, "", ""), options{Registry: t.TempDir()})
	require.NoError(t, err)
	repository := open(t, client, result.Repository)
	release, err := repository.Release(t.Context(), "0.1.0")
	require.NoError(t, err)
	for _, digest := range []string{release.Layer, release.Manifest} {
		require.NoError(t, os.WriteFile(blobPath(result.Repository, digest), []byte("{}"), 0o644))
	}

	_, err = repository.Pull(t.Context(), release.Layer, "tides")
	assert.Equal(t, "digest_mismatch", string(fault.CodeOf(err)))
	_, err = repository.Release(t.Context(), "0.1.0")
	assert.Equal(t, "digest_mismatch", string(fault.CodeOf(err)))
}
