package fsx

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAConfinedFileIsWrittenReadAndRemoved(t *testing.T) {
	root := filepath.Join(t.TempDir(), "new")
	file, err := Confine(root, filepath.Join(root, "notes", "a.md"))
	require.NoError(t, err)

	require.NoError(t, file.WriteFile([]byte("text"), 0o644))
	data, err := file.ReadFile(4)
	require.NoError(t, err)
	require.Equal(t, "text", string(data))

	_, err = file.ReadFile(3)
	require.ErrorContains(t, err, file.Path+" is larger")

	require.NoError(t, file.Remove())
	_, err = file.ReadFile(4)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, "open "+file.Path)
}

func TestALinkMadeAfterTheCheckDoesNotLeadOut(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a.md"), []byte("mine"), 0o644))

	file, err := Confine(root, filepath.Join(root, "notes", "a.md"))
	require.NoError(t, err)
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "notes")))

	_, err = file.ReadFile(100)
	require.Error(t, err)
	require.Error(t, file.WriteFile([]byte("changed"), 0o644))
	require.Error(t, file.Remove())

	data, err := os.ReadFile(filepath.Join(outside, "a.md"))
	require.NoError(t, err)
	require.Equal(t, "mine", string(data))
}
