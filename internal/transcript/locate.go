package transcript

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/fault"
)

// A File is one that may hold a conversation.
type File struct {
	Path     string
	Modified time.Time
	Size     int64
	SubAgent bool // its "user" is another agent
}

// Locate finds the transcripts that Claude Code, Codex and Gemini CLI keep of
// work in the project or beneath it, newest first. home is the user's home
// folder. Only the start of a file is read.
func Locate(home, project string) ([]File, error) {
	at, err := placeOf(project)
	if err != nil {
		return nil, err
	}
	var files []File
	for _, store := range []struct {
		env, dir, sub string
		find          func(root string) ([]File, error)
	}{
		{"CLAUDE_CONFIG_DIR", ".claude", "projects", at.claudeFiles},
		{"CODEX_HOME", ".codex", "sessions", at.codexFiles},
		{"CODEX_HOME", ".codex", "archived_sessions", at.codexFiles},
		{"", ".gemini", "tmp", at.geminiFiles},
	} {
		moved := os.Getenv(store.env)
		if moved == "" && home == "" {
			continue
		}
		found, err := store.find(filepath.Join(cmp.Or(moved, filepath.Join(home, store.dir)), store.sub))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		files = append(files, found...)
	}
	return newestFirst(files), nil
}

// Walk lists the file at path, or every file beneath a folder, newest first.
// It reads none of them.
func Walk(path string) ([]File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("not_found", "there is no file or folder %s", path).WithHint("name a transcript, or a folder of them")
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []File{fileAt(path, info)}, nil
	}
	files, err := filesBeneath(path)
	return newestFirst(files), err
}

func filesBeneath(root string) (files []File, err error) {
	// The separator makes the walk follow a root that is a link.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // agents purge old conversations as they start
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, fileAt(path, info))
		}
		return nil
	})
	return files, err
}

// fileAt tells a sub-agent by where Claude Code and Gemini CLI put its file.
func fileAt(path string, info fs.FileInfo) File {
	claude := strings.HasPrefix(info.Name(), "agent-") && filepath.Ext(path) == ".jsonl" || strings.Contains(filepath.ToSlash(path), "/subagents/workflows/")
	above := filepath.Dir(filepath.Dir(path))
	gemini := filepath.Base(above) == "chats" && strings.Contains(filepath.ToSlash(above), ".gemini/")
	return File{Path: path, Modified: info.ModTime(), Size: info.Size(), SubAgent: claude || gemini}
}

func newestFirst(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(a.Path, b.Path)) })
	return files
}
