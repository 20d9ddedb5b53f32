package diskcache

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLoadGivesAWholeValueOrNothing(t *testing.T) {
	entry := At(t.TempDir(), "counts-v1", Key("project"))
	require.NoError(t, Save(entry, []int{1, 2}))

	got, found := Load[[]int](entry, 100)
	require.True(t, found)
	require.Equal(t, []int{1, 2}, got)

	_, found = Load[[]int](entry, 2)
	require.False(t, found, "it is over the limit")

	require.NoError(t, entry.Write([]byte(`[1, "two"]`)))
	got, found = Load[[]int](entry, 100)
	require.False(t, found)
	require.Nil(t, got)
}

func TestOnlyAUseRenewsAnEntry(t *testing.T) {
	entry := At(t.TempDir(), "kind", "name")
	require.NoError(t, entry.Write(nil))
	old := time.Now().Add(-2 * renewInterval)
	require.NoError(t, os.Chtimes(entry.path, old, old))

	age := func() time.Duration {
		info, err := os.Stat(entry.path)
		require.NoError(t, err)
		return time.Since(info.ModTime())
	}

	require.True(t, entry.Exists())
	require.Greater(t, age(), renewInterval)

	_, err := entry.Read(1)
	require.NoError(t, err)
	require.Less(t, age(), renewInterval)
}

func TestWithoutACacheNothingIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	entry := At("", "kind", "name").Private()

	require.NoError(t, entry.Write([]byte("x")))
	require.False(t, entry.Use())
	require.NoDirExists(t, "kind")
}
