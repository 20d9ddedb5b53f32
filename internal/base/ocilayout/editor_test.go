package ocilayout_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
)

func adding(tag string) func([]ocilayout.Entry) ([]ocilayout.Entry, error) {
	return func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		return append(entries, ocilayout.Entry{Descriptor: ocispec.Descriptor{Digest: digest.FromString(tag)}, Tag: tag}), nil
	}
}

func TestEditorKeepsWhatOthersWrite(t *testing.T) {
	layout := ocilayout.Layout(t.TempDir())
	index := filepath.Join(string(layout), ocispec.ImageIndexFile)
	const annotations = `"annotations":{"manifests":"\"manifests\":null"}`
	require.NoError(t, os.WriteFile(index, []byte(`{"schemaVersion":2,"manifests":[],`+annotations+`}`), 0o644))

	editor := layout.Editor()
	require.NoError(t, editor.Edit(t.Context(), adding("first")))
	require.NoError(t, put(t, layout, "by another", "second"))
	require.NoError(t, editor.Edit(t.Context(), adding("third")))

	refused := errors.New("refused")
	require.ErrorIs(t, editor.Edit(t.Context(), func(entries []ocilayout.Entry) ([]ocilayout.Entry, error) {
		clear(entries)
		return nil, refused
	}), refused)
	require.NoError(t, editor.Edit(t.Context(), adding("fourth")))

	tags, err := layout.Tags()
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "second", "third", "fourth"}, tags)

	data, err := os.ReadFile(index)
	require.NoError(t, err)
	assert.Contains(t, string(data), annotations)

	require.NoError(t, os.WriteFile(index, []byte("{"), 0o644))
	_, err = editor.Entries()
	require.ErrorContains(t, err, "damaged")
	assert.ErrorContains(t, editor.Edit(t.Context(), adding("fifth")), "damaged")
}
