package fsx

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadFileInRefusesALinkThatAppearsAfterTheCheck(t *testing.T) {
	root, err := Resolve(t.TempDir())
	require.NoError(t, err)

	outside := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(outside, []byte("outside"), 0o644))

	path, err := ResolveWithin(root, filepath.Join(root, "file"))
	require.NoError(t, err)

	_, err = ReadFileIn(root, path, 100)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.ErrorContains(t, err, path)

	require.NoError(t, os.WriteFile(path, []byte("inside"), 0o644))
	data, err := ReadFileIn(root, path, 100)
	require.NoError(t, err)
	require.Equal(t, "inside", string(data))

	require.NoError(t, os.Remove(path))
	if err := os.Symlink(outside, path); err != nil {
		t.Skip("no links here:", err)
	}

	_, err = ReadFileIn(root, path, 100)
	require.Error(t, err)
}
