package ocilayout_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

func put(t *testing.T, layout ocilayout.Layout, content, tag string) error {
	require.NoError(t, layout.PutBlob([]byte(content)))
	return layout.Tag(t.Context(), ocispec.Descriptor{Digest: digest.FromString(content), Size: int64(len(content))}, tag)
}

func TestProcessesLoseNoTag(t *testing.T) {
	const processes, each = 4, 5

	if dir := os.Getenv("LAYOUT_TEST_DIR"); dir != "" {
		for i := range each {
			tag := fmt.Sprint(os.Getpid(), "-", i)
			require.NoError(t, put(t, ocilayout.Layout(dir), tag, tag))
		}
		return
	}

	dir := filepath.Join(t.TempDir(), "team", "tides")
	var writers []*exec.Cmd
	for range processes {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "LAYOUT_TEST_DIR="+dir)
		require.NoError(t, cmd.Start())
		writers = append(writers, cmd)
	}

	for _, cmd := range writers {
		assert.NoError(t, cmd.Wait())
	}

	tags, err := ocilayout.Layout(dir).Tags()
	require.NoError(t, err)
	assert.Len(t, tags, processes*each)
}

func TestTags(t *testing.T) {
	dir := t.TempDir()
	layout := ocilayout.Layout(dir)
	_, err := layout.Tags()
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, put(t, layout, "one", "1.0.0"))
	require.NoError(t, put(t, layout, "one", "1.0.0"))
	require.ErrorIs(t, put(t, layout, "two", "1.0.0"), ocilayout.ErrTagTaken)
	require.ErrorIs(t, layout.Tag(t.Context(), ocispec.Descriptor{Digest: digest.FromString("absent")}, "2.0.0"), fs.ErrNotExist)
	_, err = layout.Blob("sha256:../../index.json", 1000)
	require.ErrorIs(t, err, digest.ErrDigestInvalidLength)

	index := filepath.Join(dir, "index.json")
	require.NoError(t, os.WriteFile(index, []byte("<<<<<<<"), 0o644))
	require.ErrorContains(t, put(t, layout, "two", "2.0.0"), "damaged")
	kept, err := os.ReadFile(index)
	require.NoError(t, err)
	assert.Equal(t, "<<<<<<<", string(kept))
}
