package skill_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/skill"
)

func FuzzFrontmatter(f *testing.F) {
	for _, seed := range []string{
		"---\nname: a\ndescription: Use when: tests fail #12\nversion: 1.10\n---\nBody\n",
		"\n---\nname: ../x\ndescription: >-\n  one\n  ---\n  two\nargument-hint: [a] [b]\n---\n!`date`\n",
		"\ufeff---\r\nname: Excel / XLSX\r\nallowed-tools: [Read, \"Bash(git *)\"]\r\n---\r\n",
		"---\na: &a [x, y]\nb: [*a, *a]\nmetadata:\n  shelf.requires: |\n    b@^1\n    r.example/t/c:1.0.0\n---\n",
		"\xff\xfe-\x00-\x00-\x00\n\x00",
		"\n---\na: &x [*x]\nb:\n\tc: d: e\n---",
		"---\ndescription: a\u2028b: c\rd: #\n---\n !`x`",
		"# No frontmatter",
	} {
		f.Add([]byte(seed), "folder")
	}
	f.Fuzz(func(t *testing.T, data []byte, folder string) {
		parsed, err := skill.Parse(data, folder)
		if err != nil {
			require.Greater(t, len(data), skill.MaxFrontmatterSize/4, "only a limit may fail: %v", err)
			return
		}

		require.True(t, skill.SafeName(parsed.Folder), "folder %q", parsed.Folder)
		require.True(t, utf8.ValidString(parsed.Body))
		for _, requirement := range parsed.Requires {
			again, err := skill.ParseRequirement(requirement.String())
			require.NoError(t, err)
			require.Equal(t, requirement, again)
		}

		for _, command := range parsed.LoadCommands() {
			require.GreaterOrEqual(t, command.Line, parsed.BodyLine)
		}

		if !utf8.Valid(data) || bytes.ContainsAny(data, "\r\x00\ufeff") {
			return
		}

		onWindows, err := skill.Parse([]byte("\ufeff"+strings.ReplaceAll(string(data), "\n", "\r\n")), folder)
		if err == nil {
			require.Equal(t, parsed.Fields, onWindows.Fields)
			require.Equal(t, parsed.Body, onWindows.Body)
		}
	})
}

// The fuzzer seldom gets past a checksum, so it also picks names for sound archives.
func FuzzArchive(f *testing.F) {
	for _, name := range []string{"a/b.md", "../x", "/x", `a\..\..\x`, "C:x", ".git/config", "skill.MD", "a/./b"} {
		f.Add(fuzzTar(name, "a"), name, "a")
		f.Add(fuzzZip(name, "b"), "b", name)
	}
	f.Fuzz(func(t *testing.T, raw []byte, first, second string) {
		for _, data := range [][]byte{raw, fuzzTar(first, second), fuzzZip(first, second)} {
			if bundle, err := skill.Unpack(data, "sample"); err == nil {
				requireSafeBundle(t, bundle)
			}

			tree, err := skill.OpenArchive(data, "sample")
			if err != nil {
				continue
			}

			for _, found := range tree.Skills() {
				require.True(t, fs.ValidPath(found.Dir), found.Dir)
				if bundle, err := tree.Load(found.Dir); err == nil {
					requireSafeBundle(t, bundle)
				}
			}
		}
	})
}

func requireSafeBundle(t *testing.T, bundle *skill.Bundle) {
	require.True(t, skill.SafeName(bundle.Folder), bundle.Folder)
	seen := map[string]bool{}
	for _, file := range bundle.Files {
		require.True(t, fs.ValidPath(file.Path) && file.Path != ".", "%q", file.Path)
		require.False(t, strings.ContainsAny(file.Path, "\\\x00\n"), "%q", file.Path)
		require.NotContains(t, "/"+strings.ToLower(file.Path)+"/", "/.git/")
		require.False(t, seen[file.Path], "%q twice", file.Path)
		seen[file.Path] = true
	}

	for name := range seen {
		for other := range seen {
			require.False(t, strings.HasPrefix(other, name+"/"), "%q is a file and a folder", name)
		}
	}
}

const fuzzDocument = "---\nname: sample\ndescription: A sample.\n---\n"

// fuzzTar and fuzzZip leave out the names that their format cannot hold.
func fuzzTar(names ...string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range append(names, skill.FileName) {
		if archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(fuzzDocument))}) == nil {
			_, _ = archive.Write([]byte(fuzzDocument))
		}
	}

	_ = archive.Close()
	return out.Bytes()
}

func fuzzZip(names ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range append(names, skill.FileName) {
		if file, err := archive.CreateHeader(&zip.FileHeader{Name: name}); err == nil {
			_, _ = file.Write([]byte(fuzzDocument))
		}
	}

	_ = archive.Close()
	return out.Bytes()
}
