package history

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/home"
)

func TestHistoryFollowsAMoveButNotACopy(t *testing.T) {
	const note = ".agent-notes/task.md"

	dirs, parent := home.Dirs{Data: t.TempDir()}, t.TempDir()
	at := func(name string) *Store {
		s, err := Open(filepath.Join(parent, name), dirs)
		require.NoError(t, err)
		return s
	}

	versions := func(name string) int {
		all, err := at(name).History(note)
		require.NoError(t, err)
		return len(all)
	}

	require.NoError(t, os.MkdirAll(filepath.Join(parent, "first", ".git"), 0o755))
	for _, content := range []string{"one", "two"} {
		_, err := at("first").Write(t.Context(), Change{Path: note, Data: []byte(content)})
		require.NoError(t, err)
	}

	require.NoError(t, os.CopyFS(filepath.Join(parent, "copy"), os.DirFS(filepath.Join(parent, "first"))))
	assert.Equal(t, 1, versions("copy"))

	require.NoError(t, os.Rename(filepath.Join(parent, "first"), filepath.Join(parent, "moved")))
	assert.Equal(t, 2, versions("moved"))

	_, err := at("moved").Rollback(t.Context(), Change{Path: note}, Previous)
	require.NoError(t, err)
	data, _, err := at("moved").Read(note)
	require.NoError(t, err)
	assert.Equal(t, "one", string(data))

	require.NoError(t, os.Mkdir(filepath.Join(parent, "first"), 0o755))
	assert.Equal(t, 3, versions("moved"))
	assert.Equal(t, 0, versions("first"))
}
