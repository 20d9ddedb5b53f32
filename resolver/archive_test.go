package resolver

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnArchiveInAnotherFormatIsNotTakenForAFolder(t *testing.T) {
	scratchUser(t)
	file := filepath.Join(t.TempDir(), "kit.tar.xz")
	put(t, file, "\xfd7zXZ\x00")

	_, err := project(t, "").Add(t.Context(), []string{file}, AddOptions{})
	require.ErrorContains(t, err, "in the xz format")
}
