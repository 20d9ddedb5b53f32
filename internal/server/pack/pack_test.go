package pack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

const plain = "name: tides\ndescription: Reads tables where a < b and b > c."

func newBundle(t *testing.T, frontmatter string, files ...skill.File) *skill.Bundle {
	t.Helper()
	document := skill.File{Path: "SKILL.md", Data: []byte("---\n" + frontmatter + "\n---\nBody.\n")}
	bundle, err := skill.NewBundle(append(files, document), "tides")
	require.NoError(t, err)
	return bundle
}

func modesIn(t *testing.T, data []byte) map[string]fs.FileMode {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)

	modes := map[string]fs.FileMode{}
	for _, file := range archive.File {
		modes[file.Name] = file.Mode()
	}
	return modes
}

func TestLayouts(t *testing.T) {
	bundle := newBundle(t, plain, skill.File{Path: "hooks/hooks.json"}, skill.File{Path: "潮汐.sh", Exec: true})

	upload, err := Skill(bundle)
	require.NoError(t, err)
	assert.Equal(t, map[string]fs.FileMode{"tides/SKILL.md": 0o644, "tides/hooks/hooks.json": 0o644, "tides/潮汐.sh": 0o755}, modesIn(t, upload))

	plugin, err := Plugin("tides", bundle)
	require.NoError(t, err)
	assert.Equal(t, map[string]fs.FileMode{
		".claude-plugin/plugin.json": 0o644, "skills/tides/SKILL.md": 0o644,
		"skills/tides/hooks/hooks.json": 0o644, "skills/tides/潮汐.sh": 0o755,
	}, modesIn(t, plugin))
}

func TestUploadProblems(t *testing.T) {
	var many []skill.File
	for i := range maxFiles {
		many = append(many, skill.File{Path: fmt.Sprint(i)})
	}

	assert.Empty(t, UploadProblems(newBundle(t, plain)))
	for want, bundle := range map[string]*skill.Bundle{
		"a-z":                    newBundle(t, "name: 周报\ndescription: Reports."),
		"reserved":               newBundle(t, "name: ask-claude\ndescription: Asks."),
		"1025 characters":        newBundle(t, "name: tides\ndescription: "+strings.Repeat("潮", 1025)),
		"angle brackets":         newBundle(t, "name: tides\ndescription: Reads <port>."),
		"specification: version": newBundle(t, plain+"\nversion: 1.0.0"),
		"201 files":              newBundle(t, plain, many...),
		"exactly one":            newBundle(t, plain, skill.File{Path: "sample/SKILL.md"}),
	} {
		problems := UploadProblems(bundle)
		require.Len(t, problems, 1, want)
		assert.Contains(t, problems[0], want)
	}
}
