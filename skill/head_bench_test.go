package skill_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

// BenchmarkReadHead measures what a listing pays for each skill.
func BenchmarkReadHead(b *testing.B) {
	path := filepath.Join(b.TempDir(), skill.FileName)
	document := "---\nname: tides\ndescription: " + strings.Repeat("Reads tide tables. ", 10) + "\n---\n" + strings.Repeat("A step.\n", 1000)
	require.NoError(b, os.WriteFile(path, []byte(document), 0o644))

	b.ReportAllocs()
	for b.Loop() {
		_, err := skill.ReadHead(path)
		require.NoError(b, err)
	}
}
