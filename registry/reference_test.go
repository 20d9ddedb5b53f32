package registry_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
)

func TestParseReference(t *testing.T) {
	sum := "sha256:" + strings.Repeat("a", 64)
	for typed, want := range map[string]registry.Reference{
		"example.com/a/b":          {Repository: "example.com/a/b"},
		"oci://Example.com/a/":     {Repository: "example.com/a"},
		"localhost:5000/a:v1":      {Repository: "localhost:5000/a", Tag: "v1"},
		"[::1]:5000/a@>=1.2, <2":   {Repository: "[::1]:5000/a", Range: ">=1.2, <2"},
		"example.com/a:1.0@" + sum: {Repository: "example.com/a", Digest: sum},
		"example.com/team/周报@^1.2": {Repository: "example.com/team/" + registry.RepositoryName("周报"), Range: "^1.2"},
	} {
		got, err := registry.ParseReference(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, got, typed)
	}

	for _, typed := range []string{"", "example.com", "localhost:5000", "https://example.com/a", "example.com/../a", "example.com//a", "example.com/Team/a",
		"example.com/a@", "example.com/a@latest", "example.com/a:^1", "example.com/a:1@^1", "example.com/a@sha256:12", "me@example.com/a", "example.com/a?b"} {
		_, err := registry.ParseReference(typed)
		assert.Equal(t, "bad_reference", string(fault.CodeOf(err)), typed)
	}
}

func TestRepositoryName(t *testing.T) {
	assert.Equal(t, "release-notes", registry.RepositoryName("release-notes"))
	assert.Equal(t, "pdf__1d393b0081b632c5", registry.RepositoryName("PDF"), "published skills depend on this")
	assert.Equal(t, registry.RepositoryName("caf\u00e9"), registry.RepositoryName("cafe\u0301"))
	seen := map[string]bool{}
	for _, name := range []string{"pdf", "PDF", "Pdf", "_pdf", "pdf-", "pdf周报", "周报", "月报", "a-_b", strings.Repeat("A-", 90)} {
		derived := registry.RepositoryName(name)
		assert.False(t, seen[derived], name)
		seen[derived] = true
		assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)*(__[0-9a-f]{16})?$`, derived)
		assert.Equal(t, derived, registry.RepositoryName(derived))
	}
}
