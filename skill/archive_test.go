package skill_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

type member struct {
	name, content string
	mode          fs.FileMode
	claimed       int64 // a size in the header, with no bytes behind it
	hardLink      bool
}

func tarOf(t *testing.T, members ...member) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, m := range members {
		kinds := map[fs.FileMode]byte{0: tar.TypeReg, fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink, fs.ModeNamedPipe: tar.TypeFifo}
		header := tar.Header{Name: m.name, Typeflag: kinds[m.mode.Type()], Mode: int64(m.mode.Perm()), Size: cmp.Or(m.claimed, int64(len(m.content)))}
		if m.hardLink {
			header.Typeflag, header.Linkname = tar.TypeLink, skill.FileName
		}

		require.NoError(t, archive.WriteHeader(&header))
		_, err := archive.Write([]byte(m.content))
		require.NoError(t, err)
	}

	_ = archive.Close() // fails after a claimed size
	require.NoError(t, zipped.Close())
	return out.Bytes()
}

func zipOf(t *testing.T, members ...member) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := zip.FileHeader{Name: m.name, UncompressedSize64: uint64(m.claimed)}
		header.SetMode(m.mode)
		create := archive.CreateHeader
		if m.claimed > 0 {
			create = archive.CreateRaw
		}

		file, err := create(&header)
		require.NoError(t, err)
		_, err = file.Write([]byte(m.content))
		require.NoError(t, err)
	}

	require.NoError(t, archive.Close())
	return out.Bytes()
}

func TestUnsafeArchivesAreRefused(t *testing.T) {
	many := make([]member, skill.MaxFiles)
	for i := range many {
		many[i].name = fmt.Sprint(i)
	}

	for _, test := range []struct {
		code, says string
		members    []member
	}{
		{"unsafe_path", `".."`, []member{{name: "../x"}}},
		{"unsafe_path", `".."`, []member{{name: "a/../../x/", mode: fs.ModeDir}}},
		{"unsafe_path", "the path", []member{{name: `..\x`}}},
		{"unsafe_path", "absolute", []member{{name: "/tmp/x"}}},
		{"unsafe_path", "absolute", []member{{name: "C:/x"}}},
		{"unsafe_path", "control", []member{{name: "a\nb"}}},
		{"unsafe_path", "link", []member{{name: "x", mode: fs.ModeSymlink}}},
		{"unsafe_path", "link", []member{{name: "x", mode: fs.ModeSymlink, hardLink: true}}},
		{"unsafe_path", "special", []member{{name: "x", mode: fs.ModeNamedPipe}}},
		{"unsafe_path", "collide", []member{{name: "skill.md"}}},
		{"unsafe_path", "collide", []member{{name: "Docs/a"}, {name: "docs/b"}}},
		{"unsafe_path", "collide", []member{{name: "X"}, {name: "x/a"}}},
		{"unsafe_path", "collide", []member{{name: "\u00e9"}, {name: "e\u0301"}}},
		{"unsafe_path", "twice", []member{{name: "./SKILL.md"}}},
		{"unsafe_path", "twice", []member{{name: "x"}, {name: "x/a"}}},
		{"limit", "256 MiB", []member{{name: "x", claimed: skill.MaxSize}}},
		{"limit", "10000 files", many},
		{"limit", "32 folders", []member{{name: strings.Repeat("d/", skill.MaxDepth+1) + "x"}}},
		{"limit", "32 folders", []member{{name: strings.Repeat("d/", 20_000) + "x"}}},
	} {
		members := append([]member{{name: skill.FileName, content: document("a")}}, test.members...)
		for _, data := range [][]byte{tarOf(t, members...), zipOf(t, members...)} {
			_, err := skill.Unpack(data, "a")
			require.ErrorContains(t, err, test.says)
			assert.Equal(t, test.code, string(fault.CodeOf(err)), test.says)
		}
	}
}

func TestDamagedArchivesAreRefused(t *testing.T) {
	main := member{name: skill.FileName, content: document("a")}
	packed, zipped := tarOf(t, main), zipOf(t, main)
	for _, data := range [][]byte{
		[]byte("<html>Sign in</html>"), packed[:len(packed)-4], zipped[:len(zipped)-4],
		bytes.Replace(zipped, []byte("Body"), []byte("Evil"), 1),
	} {
		_, err := skill.Unpack(data, "a")
		assert.Equal(t, "bad_archive", string(fault.CodeOf(err)), "%v", err)
	}

	_, err := skill.Unpack(zipOf(t), "a")
	assert.Equal(t, "no_skill", string(fault.CodeOf(err)))
}

func TestArchivesAsToolsWriteThem(t *testing.T) {
	main, script := document("a"), "#!/bin/sh\n"
	for _, data := range [][]byte{
		tarOf(t, member{name: "./", mode: fs.ModeDir}, member{name: "./SKILL.md", content: main}, member{name: "./s/run", content: script, mode: 0o700}),
		tarOf(t, member{name: "._a"}, member{name: "a/s/run", content: script, mode: 0o775}, member{name: "a/SKILL.md", content: main}),
		zipOf(t, member{name: "a/SKILL.md", content: main}, member{name: "__MACOSX/a/._SKILL.md"}, member{name: "a/s/run", content: script, mode: 0o755}),
		zipOf(t, member{name: `a\SKILL.md`, content: main}, member{name: `a\s\`}, member{name: `a\s\run`, content: script, mode: 0o755}),
	} {
		bundle, err := skill.Unpack(data, "download")
		require.NoError(t, err)
		assert.Equal(t, []skill.File{{Path: "SKILL.md", Data: []byte(main)}, {Path: "s/run", Exec: true, Data: []byte(script)}}, bundle.Files)
	}
}

func TestPackingIsReproducibleAndTheHashIsFixed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs executable bits")
	}

	// Computed with sha256sum from the documented recipe. Locks depend on it.
	const hash = "sha256:951ef241958c66c69fda0c8ff04947d602076ac38680d9661011d34612826008"
	var packs [2][]byte
	for i := range packs {
		dir := t.TempDir()
		testenv.WriteFiles(t, dir, files{"SKILL.md": document("a"), "scripts/run.sh": "#!/bin/sh\n", "参考/a b.md": "one\r\n"})
		require.NoError(t, os.Chtimes(filepath.Join(dir, "SKILL.md"), time.Time{}, time.Unix(int64(i)*1e9, 0)))
		require.NoError(t, os.Chmod(filepath.Join(dir, "SKILL.md"), []fs.FileMode{0o600, 0o664}[i]))
		bundle, err := skill.Load(dir)
		require.NoError(t, err)
		assert.Equal(t, hash, bundle.Hash())
		packs[i], err = bundle.Pack("a")
		require.NoError(t, err)
	}

	assert.Equal(t, packs[0], packs[1])

	unpacked, err := skill.Unpack(packs[0], "a")
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "a")
	require.NoError(t, unpacked.Extract(dir))
	require.ErrorIs(t, unpacked.Extract(dir), fs.ErrExist)
	installed, err := skill.Load(dir)
	require.NoError(t, err)
	assert.Equal(t, hash, installed.Hash())
	assert.True(t, installed.Files[1].Exec)
}
