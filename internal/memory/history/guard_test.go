package history

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/resolver"
)

func newStore(t *testing.T, files map[string]string) *Store {
	t.Setenv("SHELF_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	dirs, err := home.Find()
	require.NoError(t, err)
	s, err := Open(t.TempDir(), dirs)
	require.NoError(t, err)
	testenv.WriteFiles(t, s.root, files)
	return s
}

func TestEveryVersionComesBackByteForByte(t *testing.T) {
	const path, first, third = ".agents/memory/a.md", "\uFEFFby hand\r\n", "by hand again"

	s := newStore(t, map[string]string{path: first})
	hash, err := s.Write(t.Context(), Change{Path: path, Data: []byte("second"), IfHash: Hash([]byte(first)), Author: "agent", Conversation: "c1"})
	require.NoError(t, err)
	testenv.WriteFiles(t, s.root, map[string]string{path: third})

	_, err = s.Write(t.Context(), Change{Path: path, IfHash: hash})
	stale, ok := errors.AsType[*StaleError](err)
	require.True(t, ok)
	assert.Equal(t, third, string(stale.Current))

	_, err = s.Write(t.Context(), Change{Path: path, Delete: true})
	require.NoError(t, err)
	found, err := s.Find("a")
	require.NoError(t, err)
	for _, step := range []struct {
		number int
		want   string
	}{{Previous, third}, {1, first}, {2, "second"}} {
		_, err = s.Rollback(t.Context(), Change{Path: found}, step.number)
		require.NoError(t, err)
		data, _, err := s.Read(path)
		require.NoError(t, err)
		assert.Equal(t, step.want, string(data))
	}

	versions, err := s.History(path)
	require.NoError(t, err)
	require.Len(t, versions, 7)
	assert.Equal(t, []string{outsideAuthor, "agent", "c1", outsideAuthor}, []string{versions[0].Author, versions[1].Author, versions[1].Conversation, versions[2].Author})
}

func TestOnlyMemoriesNotesAndOwnSkillsAreWritable(t *testing.T) {
	s := newStore(t, map[string]string{"shelf.toml": "", "README.md": "", ".claude/skills/mine/SKILL.md": "", "tools/own/SKILL.md": ""})
	project, err := resolver.Open(resolver.Options{Dir: s.root})
	require.NoError(t, err)
	_, err = project.Add(t.Context(), []string{filepath.Join(testenv.Repository(), "fixtures", "skills", "house-style"), "./tools/own"}, resolver.AddOptions{})
	require.NoError(t, err)
	require.NoError(t, os.Symlink(PrivateMemory(s.dirs), filepath.Join(s.root, "tools", "own", "out")))
	for path, code := range map[string]string{
		".agent-notes/a.md": "", "skills/new/SKILL.md": "", ".claude/skills/mine/a.md": "", ".claude/skills/own/SKILL.md": "",
		filepath.Join(PrivateMemory(s.dirs), "a.md"): "",
		"README.md": "read_only", ".agent-notes/a.sh": "read_only", ".github/workflows/SKILL.md": "read_only",
		".claude/skills/house-style/SKILL.md": "read_only", ".agents/skills/house-style/memory/a.md": "read_only",
		"../a.md": "unsafe_path", "tools/own/out/a.md": "unsafe_path",
	} {
		if _, err := s.Write(t.Context(), Change{Path: path, Data: []byte("text")}); code == "" {
			assert.NoError(t, err, path)
		} else {
			assert.Equal(t, code, string(fault.CodeOf(err)), path)
		}
	}
}

func TestAStoredVersionOpens(t *testing.T) {
	f := file{history: filepath.Join(testenv.Repository(), "fixtures", "formats", "v1", "history")}
	version, content, err := f.load(1)
	require.NoError(t, err)
	assert.Equal(t, "agent: Deploy on weekdays.\n", version.Author+": "+string(content))

	f.history = t.TempDir()
	testenv.WriteFiles(t, f.history, map[string]string{"1.version": "{\"format\":2}\n"})
	_, _, err = f.load(1)
	assert.ErrorContains(t, err, "format version 2")
}
