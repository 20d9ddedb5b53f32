package resolver

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/resolver/internal/source"
)

// Staging reads skill after skill into the same memory, and merged edits are backed up after all of them.
func TestMergedEditsOfManySkillsAreBackedUpWhole(t *testing.T) {
	scratchUser(t)
	sources := make([]string, 2*source.Parallel)
	for i := range sources {
		sources[i] = sample(t, fmt.Sprintf("skill-%02d", i), "one")
	}

	p := project(t, "", sources...)
	for _, dir := range sources {
		name := filepath.Base(dir)
		put(t, filepath.Join(dir, "new.md"), "new in "+name)
		put(t, filepath.Join(p.root, ".agents/skills", name, "mine.md"), "my notes")
	}

	_, err := p.Update(t.Context(), nil, UpdateOptions{})
	require.NoError(t, err)

	saved, err := filepath.Glob(filepath.Join(p.dirs.Project(p.root), "backups", "edits-*", "*", "new.md"))
	require.NoError(t, err)
	require.Len(t, saved, len(sources))
	for _, path := range saved {
		require.Equal(t, "new in "+filepath.Base(filepath.Dir(path)), get(t, path))
	}
}
