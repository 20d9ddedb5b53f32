package agent

import (
	"os"
	"path/filepath"
)

// A Store is a folder in which an agent keeps conversations: ~/Dir/Path.
type Store struct {
	Dir, Path string
	Env       string // a variable that replaces ~/Dir
	Layout    Layout
}

// A Layout is how a store ties each conversation to a project. Package locate
// has a search for each.
type Layout int

// The layouts.
const (
	ClaudeLayout   Layout = iota + 1 // a folder for each starting directory, with JSONL that records "cwd"
	CodexLayout                      // JSONL files of all projects together, each recording "cwd"
	GeminiLayout                     // a folder for each project, with a .project_root file
	CursorLayout                     // a folder for each project, named after its path
	OpenCodeLayout                   // a database, which shelf cannot read
)

// Folder is where the store is, or "" if there is no home and no variable moves it.
func (s Store) Folder(home string) string {
	if moved := os.Getenv(s.Env); moved != "" {
		return filepath.Join(moved, s.Path)
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, s.Dir, s.Path)
}
