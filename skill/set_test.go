package skill_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

func TestSetIsItsManifestAndPublicKeys(t *testing.T) {
	const manifest = "\uFEFF[set]\r\nname = 'backend'\r\ndescription = 'For services.'\r\nversion = '1.2'\r\n" +
		"[trust]\r\n'a.example/**' = ['keys/a.pub', './keys/a.pub', 'a.key', '../b.pub']\r\n"

	root := t.TempDir()
	for name, content := range map[string]string{
		"b.pub":                   "-----BEGIN PUBLIC KEY-----",
		"project/shelf.toml":      "[skills]\nset = '*'\n",
		"team/shelf.toml":         manifest,
		"team/keys/a.pub":         "-----BEGIN PUBLIC KEY-----",
		"team/a.key":              "not a public key",
		"team/tone/SKILL.md":      "---\nname: tone\ndescription: Tone.\n---\n",
		"team/tone/eg/shelf.toml": manifest,
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}

	tree, err := skill.OpenDir(root)
	require.NoError(t, err)

	found := tree.Skills()
	require.Len(t, found, 2)
	require.True(t, found[0].IsSet())
	require.False(t, found[1].IsSet())
	require.False(t, found[1].Nested)

	set, err := tree.Load("team")
	require.NoError(t, err)
	require.Equal(t, "backend", set.Folder)
	require.Equal(t, "1.2.0", set.Version)
	require.Len(t, set.Files, 2)
	require.Equal(t, "keys/a.pub", set.Files[0].Path)

	archive, err := set.Pack(set.Folder)
	require.NoError(t, err)

	unpacked, err := skill.Unpack(archive, "other")
	require.NoError(t, err)
	require.Equal(t, set.Hash(), unpacked.Hash())
	require.Equal(t, manifest, string(unpacked.SetManifest()))
}
