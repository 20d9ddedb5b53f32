package filelock

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCancellingEndsOnlyTheWait(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	require.False(t, Held(path))
	require.NoFileExists(t, path)

	first, err := Acquire(t.Context(), path, Options{})
	require.NoError(t, err)
	require.True(t, Held(path))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Acquire(ctx, path, Options{OnWait: cancel})
	require.ErrorIs(t, err, context.Canceled)

	second, err := Acquire(t.Context(), path, Options{OnWait: first.Release})
	require.NoError(t, err)
	second.Release()
	require.False(t, Held(path))

	third, err := Acquire(ctx, path, Options{})
	require.NoError(t, err)
	third.Release()
}
