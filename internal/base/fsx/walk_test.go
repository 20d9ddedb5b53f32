package fsx

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStampsAreTheSameOnEveryPlatform(t *testing.T) {
	root := t.TempDir()
	names := []string{"a/deep/file", "b", "closed/unseen"}
	for i := range 100 { // more than one read of the folder holds
		names = append(names, fmt.Sprintf("many/%03d%s", i, strings.Repeat("界", 70)))
	}

	for _, name := range names {
		require.NoError(t, WriteCache(filepath.Join(root, name), []byte(name)))
	}

	require.NoError(t, os.Chmod(filepath.Join(root, "b"), 0o755|fs.ModeSetuid))
	require.NoError(t, os.Symlink("a", filepath.Join(root, "link")))
	enter := func(name string) bool { return name != "closed" }

	var paths []string
	stamps, portable := map[string]Stamp{}, map[string]Stamp{}
	require.NoError(t, Walk(root, enter, func(path string, stamp Stamp) { paths, stamps[path] = append(paths, path), stamp }))
	require.NoError(t, walkByPath(root, "", enter, func(path string, stamp Stamp) { portable[path] = stamp }))
	require.Equal(t, append([]string{"a/deep/file", "b", "closed", "link"}, names[3:]...), paths)
	require.Equal(t, portable, stamps)

	var stamper Stamper
	defer stamper.Close()
	for _, name := range append(paths, "link/deep/file", "a/gone/file", "gone/gone/file") {
		require.Equal(t, StampAt(filepath.Join(root, name)), stamper.At(filepath.Join(root, name)), name)
	}

	require.ErrorIs(t, Walk(filepath.Join(root, "gone"), enter, nil), fs.ErrNotExist)
}
