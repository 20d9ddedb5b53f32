package allow_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/resolver/internal/allow"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	_ "github.com/shelf-skills/shelf/resolver/internal/source" // registers the kinds of source
)

func TestSpellingsOfAnAddress(t *testing.T) {
	const acme = "https://git.example.com/acme/**"
	for _, c := range []struct {
		glob     string
		kind     origin.Kind
		location string
		covered  bool
	}{
		{acme, origin.Git, "https://git.example.com/acme/skills.git", true},
		{acme, origin.Git, "https://GIT.example.com:443/acme/skills", true},
		{acme, origin.Git, "git@git.example.com:acme/skills.git", true},
		{acme, origin.Git, "git.example.com:acme/skills.git", true},
		{acme, origin.Git, "ssh://git@git.example.com:22/acme/skills", true},
		{acme, origin.URL, "https://git.example.com/acme/a.zip?ref=main", true},
		{acme, origin.Git, "https://git.example.com/ACME/skills", false},
		{acme, origin.Git, "https://git.example.com/acme-fans/skills", false},
		{acme, origin.Git, "https://git.example.com/acme.git/skills", false},
		{acme, origin.Git, "https://git.example.com:8443/acme/skills", false},
		{acme, origin.Git, "https://git.example.com.other.example/acme/skills", false},
		{acme, origin.Git, "https://git.example.com@other.example/acme/skills", false},
		{acme, origin.Git, "ssh://other.example%2F@git.example.com/acme/skills", false},
		{acme, origin.Git, "https://git.example.com/acme/../other/skills", false},
		{acme, origin.Git, "https://git.example.com/acme/%2E%2e/other/skills", false},
		{acme, origin.Git, "git@git.example.com:acme/x?/../../other/skills", false},
		{acme, origin.URL, `https://git.example.com/acme/x\..\..\a.zip`, false},
		{acme, origin.URL, "https://other.example/git.example.com/acme/a.zip", false},
		{"git@git.example.com:acme/skills.git", origin.Git, "https://git.example.com/acme/skills", true},
		{"https://git.example.com/acme/skills.git/**", origin.Git, "https://git.example.com/acme/skills.git", true},
		{"github.com/Acme/**", origin.Git, "https://github.com/aCME/skills.git", true},
		{"https://*.example.com/**", origin.URL, "https://docs.example.com", true},
		{"https://*.example.com/**", origin.URL, "https://other.example?.example.com", false},
		{"registry.example.com/acme/**", origin.OCI, "registry.example.com/acme/team/tone", true},
		{"registry.example.com/acme/**", origin.OCI, "registry.example.com:5000/acme/tone", false},
		{"oci://localhost:5000/acme", origin.OCI, "localhost:5000/acme/tone", true},
		{"localhost:*/acme/**", origin.OCI, "localhost:5000/acme/tone", true},
		{"[::1]:5000/acme/**", origin.OCI, "[::1]:5000/acme/tone", true},
	} {
		require.True(t, allow.Valid(c.glob), c.glob)
		covered := allow.New([]string{c.glob}, nil, nil).Covers(origin.Source{Kind: c.kind, Location: c.location})
		assert.Equal(t, c.covered, covered, "%s, %s", c.glob, c.location)
	}
}

func TestGlobsThatMatchNothingAreInvalid(t *testing.T) {
	for _, glob := range []string{"", "acme/**", "https://", "ghcr.io/acme/[", "ghcr.io/acme/tone@^1"} {
		assert.False(t, allow.Valid(glob), glob)
	}
}

func TestFoldersAreComparedWhereTheyReallyAre(t *testing.T) {
	root := filepath.Join(t.TempDir(), "work [1]")
	require.NoError(t, os.MkdirAll(filepath.Join(root, "team"), 0o755))
	if err := os.Symlink(filepath.Join(root, "other"), filepath.Join(root, "team", "link")); err != nil {
		t.Skip(err)
	}

	abs := func(location string) string { return filepath.Join(root, location) }
	list := allow.New([]string{"./team/**"}, abs, abs)
	url := "file://" + filepath.ToSlash(root)
	for source, covered := range map[origin.Source]bool{
		{Kind: origin.Path, Location: "./team/tone"}:          true,
		{Kind: origin.Path, Location: ".", Dir: "team/tone"}:  true,
		{Kind: origin.OCI, Location: "./team/tone"}:           true,
		{Kind: origin.Git, Location: url + "/team/a.git"}:     true,
		{Kind: origin.Path, Location: "./team/link/tone"}:     false,
		{Kind: origin.Path, Location: "./team", Dir: "link"}:  false,
		{Kind: origin.OCI, Location: "./team/../tone"}:        false,
		{Kind: origin.Git, Location: url + "/team/link/../a"}: false,
	} {
		assert.Equal(t, covered, list.Covers(source), source)
	}
}
