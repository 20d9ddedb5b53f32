// Package testenv gives tests what lies outside the repository: real programs
// and public data. Where one is missing the test skips, unless
// SHELF_TEST_REQUIRE is set, as it is in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Missing skips the test, or fails it where everything is required.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("SHELF_TEST_REQUIRE") != "" {
		t.Fatalf("%s is required here, and missing", what)
	}
	t.Skipf("needs %s", what)
}

// Slow skips the test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+name)
	}
	return path
}

// A test starts in its package's folder, and may leave it.
var startDir, _ = os.Getwd()

// Repository returns the root of the checkout. It asks no source path, which -trimpath takes away.
func Repository() string {
	dir := startDir
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Data unpacks NAME.tar.gz from the folder that SHELF_TEST_DATA names, by
// default ../shared/data beside the checkout, and returns the unpacked folder.
// The test skips under -short, and where SHELF_TEST_DATA is "off".
func Data(t testing.TB, name string) string {
	t.Helper()
	Slow(t)

	folder := os.Getenv("SHELF_TEST_DATA")
	if folder == "off" {
		t.Skipf("needs the public data set %s.tar.gz, and SHELF_TEST_DATA is off", name)
	}
	if folder == "" {
		folder = filepath.Join(Repository(), "..", "shared", "data")
	}

	archive := filepath.Join(folder, name+".tar.gz")
	if _, err := os.Stat(archive); err != nil {
		Missing(t, "the public data set "+name+".tar.gz")
	}

	dir := t.TempDir()
	output, err := exec.CommandContext(t.Context(), Program(t, "tar"), "-xzf", archive, "-C", dir).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return filepath.Join(dir, name)
}

// WriteFiles creates files under dir, by slash-separated path. One that starts
// with #! is executable.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		mode := os.FileMode(0o644)
		if len(content) > 1 && content[:2] == "#!" {
			mode = 0o755
		}

		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), mode))
	}
}
