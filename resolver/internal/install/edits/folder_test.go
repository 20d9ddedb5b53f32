package edits

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

func extract(t testing.TB, paths ...string) (string, []skill.File) {
	t.Helper()
	files := make([]skill.File, len(paths))
	for i, path := range paths {
		files[i] = skill.File{Path: path, Data: []byte(path)}
	}

	dir := filepath.Join(t.TempDir(), "skill")
	require.NoError(t, (&skill.Bundle{Files: files}).Extract(dir))
	return dir, files
}

func TestListNewAgreesWithList(t *testing.T) {
	for name, paths := range map[string][]string{
		"one file":             {"SKILL.md"},
		"names around a slash": {"SKILL.md", "a-b", "a.md", "a/b.md", "a/b/c", "a0", "b c/d", "b/e"},
		"litter":               {"SKILL.md", "node_modules/x.js", "x.pyc", "y/.git/HEAD"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, files := extract(t, paths...)
			walked, err := List(dir)
			require.NoError(t, err)

			known, err := ListNew(dir, files)
			require.NoError(t, err)
			assert.Equal(t, walked.Fingerprint, known.Fingerprint)
			assert.Equal(t, walked.Newest, known.Newest)
		})
	}
}

func BenchmarkList(b *testing.B) {
	dir, files := extract(b, "SKILL.md", "references/a.md", "references/b.md", "scripts/run.sh")
	b.Run("walk", func(b *testing.B) {
		for b.Loop() {
			_, err := List(dir)
			require.NoError(b, err)
		}
	})

	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			_, err := ListNew(dir, files)
			require.NoError(b, err)
		}
	})
}
