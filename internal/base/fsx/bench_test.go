package fsx

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkStamps compares Linux's own walk and Stamper with the portable
// ones, on 200 skills of five files.
func BenchmarkStamps(b *testing.B) {
	root := filepath.Join(b.TempDir(), "work", "project", ".agents", "skills")
	var documents []string
	for i := range 200 {
		dir := filepath.Join(root, fmt.Sprint("skill-", i))
		documents = append(documents, filepath.Join(dir, "SKILL.md"))
		for _, name := range []string{"SKILL.md", "LICENSE", "references/a.md", "references/b.md", "scripts/run.sh"} {
			require.NoError(b, WriteCache(filepath.Join(dir, name), nil))
		}
	}

	enter := func(string) bool { return true }
	visit := func(string, Stamp) {}

	b.Run("Walk", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, Walk(root, enter, visit))
		}
	})
	b.Run("walkByPath", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, walkByPath(root, "", enter, visit))
		}
	})
	b.Run("Stamper", func(b *testing.B) {
		var stamper Stamper
		defer stamper.Close()
		for b.Loop() {
			for _, path := range documents {
				stamper.At(path)
			}
		}
	})
	b.Run("StampAt", func(b *testing.B) {
		for b.Loop() {
			for _, path := range documents {
				StampAt(path)
			}
		}
	})
}
