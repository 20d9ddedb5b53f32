package locate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shelf-skills/shelf/internal/base/fault"
)

// A File is one that may hold a conversation.
type File struct {
	Path     string
	Modified time.Time
	Size     int64
	SubAgent bool // its "user" is another agent

	// Doubt says why it may hold another project's work. Its uses of skills
	// count, but none of its text may be shown or kept.
	Doubt string
}

// An Unread is a file or a store that may hold the project's conversations, and
// could not be read in full.
type Unread struct {
	Path     string    `json:"path"`
	Problem  string    `json:"problem"` // a sentence that names Path
	Hint     string    `json:"hint"`
	Modified time.Time `json:"-"` // zero if unknown
}

func (u Unread) String() string { return u.Problem + "; " + u.Hint }

// Unread reports that reading the file failed with err.
func (f File) Unread(err error) Unread {
	unread := unreadable(f.Path, err)
	unread.Modified = f.Modified
	return unread
}

func unreadable(path string, err error) Unread {
	unread := Unread{Path: path, Problem: err.Error(), Hint: "repair it, or move it out of that folder"}
	if !strings.Contains(unread.Problem, path) {
		unread.Problem = path + ": " + unread.Problem
	}
	if errors.Is(err, fs.ErrPermission) {
		unread.Hint = "make it readable"
	}
	return unread
}

// NamedAsTranscript reports whether a file's name says that it holds conversations.
func (f File) NamedAsTranscript() bool {
	name := filepath.Base(f.Path)
	if strings.Contains(filepath.ToSlash(f.Path), "/subagents/") && !strings.HasPrefix(name, "agent-") {
		return false // such as a workflow's journal
	}

	session := filepath.Ext(name) == ".json" && (strings.HasPrefix(name, "session-") || strings.HasPrefix(name, "ses_"))
	return isLog(name) || session || name == "opencode.db"
}

// isLog reports whether a file is named as JSONL, compressed or not.
func isLog(path string) bool {
	if ext := filepath.Ext(path); slices.Contains([]string{".zst", ".zstd", ".gz", ".xz", ".bz2"}, ext) {
		path = strings.TrimSuffix(path, ext)
	}
	return filepath.Ext(path) == ".jsonl"
}

// storeFiles lists the files at or beneath a path in an agent's store, through
// links, and what could not be looked at.
func storeFiles(root string) (files []File, unread []Unread) {
	var visit func(path string, parents []fs.FileInfo)
	visit = func(path string, parents []fs.FileInfo) {
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() {
			files = append(files, fileAt(path, info))
			return
		}

		var entries []fs.DirEntry
		if err == nil && info.IsDir() {
			loops := slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) })
			if loops {
				return
			}
			entries, err = os.ReadDir(path)
		}

		if err != nil && !isGone(path) { // agents purge old conversations as they start
			unread = append(unread, unreadable(path, err))
		}

		for _, entry := range entries {
			visit(filepath.Join(path, entry.Name()), append(parents, info))
		}
	}

	visit(root, nil)
	return files, unread
}

// Walk lists the file at path, or every file beneath a folder, newest first.
// It reads none of them.
func Walk(path string) ([]File, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "there is no file or folder %s", path).WithHint("name a transcript, or a folder of them")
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
	claude := (strings.HasPrefix(info.Name(), "agent-") && filepath.Ext(path) == ".jsonl") || strings.Contains(filepath.ToSlash(path), "/subagents/workflows/")
	above := filepath.Dir(filepath.Dir(path))
	gemini := filepath.Base(above) == "chats" && strings.Contains(filepath.ToSlash(above), ".gemini/")
	return File{Path: path, Modified: info.ModTime(), Size: info.Size(), SubAgent: claude || gemini}
}

func newestFirst(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(a.Path, b.Path)) })
	return files
}
