package registry_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

func run(t *testing.T, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestOrasPullsWhatShelfPublished(t *testing.T) {
	onEachRegistry(t, func(t *testing.T, client *registry.Client, location string) {
		result, err := client.Publish(t.Context(), tides(t, "", ""), options{Registry: location})
		require.NoError(t, err)
		out, flag := t.TempDir(), "--plain-http"
		if filepath.IsAbs(location) {
			flag = "--oci-layout"
		}

		run(t, out, "oras", "pull", flag, result.Repository+":0.1.0")
		run(t, out, "tar", "-xzf", "tides.tar.gz")
		pulled, err := skill.Load(filepath.Join(out, "tides"))
		require.NoError(t, err)
		assert.Equal(t, result.Hash, pulled.Hash())
	})
}

// rewriteAsToolHive puts a pushed image under a two-platform index. oras push
// refuses ToolHive's artifact type, which is not a valid media type.
func rewriteAsToolHive(t *testing.T, reference string) {
	const artifactType = `"artifactType": "dev.toolhive.skills.v1", `

	dir := t.TempDir()
	push := func(content string) {
		testenv.WriteFiles(t, dir, map[string]string{"push.json": content})
		run(t, dir, "oras", "manifest", "push", "--plain-http", reference, "push.json")
	}

	run(t, dir, "oras", "manifest", "fetch", "--plain-http", "--output", "image.json", reference)
	image, err := os.ReadFile(filepath.Join(dir, "image.json"))
	require.NoError(t, err)
	manifest := "{" + artifactType + string(image[1:])
	push(manifest)
	entry := func(architecture string) string {
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d, "platform": {"os": "linux", "architecture": %q}}`,
			ocispec.MediaTypeImageManifest, digest.FromString(manifest), len(manifest), architecture)
	}

	push(fmt.Sprintf(`{%s"schemaVersion": 2, "mediaType": %q, "manifests": [%s, %s]}`, artifactType, ocispec.MediaTypeImageIndex, entry("amd64"), entry("arm64")))
}

func TestDialects(t *testing.T) {
	const (
		imageConfig = "application/vnd.oci.image.config.v1+json"
		imageLayer  = "application/vnd.oci.image.layer.v1.tar+gzip"
		draft       = "application/vnd.agentskills.skill"
	)

	client, host := newClient(t), testenv.Registry(t)
	work := folder(t, map[string]string{
		"tides/SKILL.md":       document("tides", "", "Body"),
		"tides/scripts/run.sh": "#!/bin/sh\n",
		"draft.json":           `{"schemaVersion": "1", "name": "tides", "version": "1.2.0", "metadata": {"n": 1, "shelf.requires": "moon@^1"}}`,
		"image.json":           `{"architecture": "amd64", "os": "linux"}`,
		"toolhive.json":        `{"architecture": "amd64", "os": "linux", "config": {"Labels": {"dev.toolhive.skills.name": "tides", "dev.toolhive.skills.version": "1.2.0", "dev.toolhive.skills.requires": "[\"example.com/moon:1.0.0\"]"}}}`,
		"newer.json":           `{"name": "tides", "shelf": {"hash": {"shape": "new"}, "format": 3}}`,
	})

	run(t, work, "tar", "-czf", "rooted.tar.gz", "tides")
	run(t, work, "tar", "-cf", "rooted.tar", "tides")
	run(t, work, "tar", "-czf", "skill.tar.gz", "-C", "tides", ".")
	source, err := skill.Load(filepath.Join(work, "tides"))
	require.NoError(t, err)

	for name, c := range map[string]struct {
		push    []string
		refused string
	}{
		"draft":          {push: []string{"--artifact-type", draft + ".v1", "--config", "draft.json:" + draft + ".config.v1+json", "rooted.tar.gz:" + draft + ".content.v1.tar+gzip"}},
		"toolhive":       {push: []string{"--config", "toolhive.json:" + imageConfig, "skill.tar.gz:" + imageLayer}},
		"ramalama":       {push: []string{"--artifact-type", "application/vnd.cncf.skill.manifest.v1+json", "rooted.tar.gz:application/octet-stream"}},
		"uncompressed":   {push: []string{"--artifact-type", "application/vnd.cncf.skill.manifest.v1+json", "rooted.tar"}},
		"skillctl-image": {push: []string{"--annotation", "io.skillimage.status=draft", "--config", "image.json:" + imageConfig, "skill.tar.gz:" + imageLayer}},
		"skillctl":       {push: []string{"--config", "image.json:application/vnd.redhat.agentskill.config.v1+json", "skill.tar.gz:application/vnd.redhat.agentskill.layer.v1.tar+gzip"}},
		"flux":           {push: []string{"--config", "image.json:application/vnd.cncf.flux.config.v1+json", "rooted.tar.gz:application/vnd.cncf.flux.content.v1.tar+gzip"}},
		"plain-folder":   {push: []string{"tides"}},
		"container":      {push: []string{"--config", "image.json:" + imageConfig, "skill.tar.gz:" + imageLayer}, refused: "not_a_skill"},
		"loose-files":    {push: []string{"tides/SKILL.md", "image.json"}, refused: "not_a_skill"},
		"newer":          {push: []string{"--config", "newer.json:" + draft + ".config.v1+json", "rooted.tar.gz"}, refused: "newer_format"},
	} {
		t.Run(name, func(t *testing.T) {
			location := host + "/" + name + "/tides"
			run(t, work, "oras", append([]string{"push", "--plain-http", location + ":v1.2.0,latest"}, c.push...)...)
			if name == "toolhive" {
				rewriteAsToolHive(t, location+":v1.2.0")
			}

			repository := open(t, client, location)
			release, err := repository.Release(t.Context(), "v1.2.0")
			if c.refused != "" {
				assert.Equal(t, c.refused, string(fault.CodeOf(err)), "%v", err)
				return
			}

			require.NoError(t, err)
			assert.Equal(t, []string{"tides", "1.2.0", ""}, []string{release.Name, release.Version, release.Hash})
			pulled, err := repository.Pull(t.Context(), release.Layer, release.Name)
			require.NoError(t, err)
			assert.Equal(t, source.Files, pulled.Files)
			if name == "draft" {
				assert.Equal(t, []skill.Requirement{{Name: "moon", Range: "^1"}}, release.Requires)
			}
			if name == "toolhive" {
				assert.Equal(t, []skill.Requirement{{Reference: "example.com/moon:1.0.0"}}, release.Requires)
			}

			if name == "draft" || name == "toolhive" {
				byDigest, err := repository.Release(t.Context(), release.Manifest)
				require.NoError(t, err)
				assert.Equal(t, release, byDigest)
			}

			again, err := client.Publish(t.Context(), filepath.Join(work, "tides"), options{Registry: host + "/" + name, Version: "1.2.0"})
			require.NoError(t, err)
			assert.Equal(t, registry.Unchanged, again.Status)
		})
	}
}
