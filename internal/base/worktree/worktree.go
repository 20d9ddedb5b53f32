// Package worktree finds the checkouts of a git repository. It runs no git,
// since hooks call it.
package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
)

const maxPointerSize = 1 << 16

// Twins lists the folders that are to the repository's other worktrees what
// root is to its own. They need not exist.
func Twins(root string, dirs home.Dirs) []string {
	top, gitDir := Find(root, dirs)
	if gitDir == "" {
		return nil
	}

	var tops []string
	if filepath.Base(gitDir) == ".git" { // a bare repository has no main worktree
		tops = append(tops, filepath.Dir(gitDir))
	}

	linked, _ := os.ReadDir(filepath.Join(gitDir, "worktrees")) // most repositories have none
	for _, entry := range linked {
		dotGit := readPointer(filepath.Join(gitDir, "worktrees", entry.Name(), "gitdir"), "")
		if dotGit != "" && sharedGitDir(dotGit) == gitDir {
			tops = append(tops, filepath.Dir(dotGit))
		}
	}

	var twins []string
	for _, other := range tops {
		if other != top {
			twins = append(twins, filepath.Join(other, strings.TrimPrefix(root, top)))
		}
	}
	return twins
}

// Find gives the top of the checkout that holds root, and the git
// folder that all its worktrees share. Both are empty outside a repository.
func Find(root string, dirs home.Dirs) (top, gitDir string) {
	user, _ := fsx.Resolve(dirs.User)
	for top = root; top != filepath.Dir(top); top = filepath.Dir(top) {
		if dirs.User != "" && top == user {
			break // a repository of dot files is not the projects' beneath it
		}

		dotGit := filepath.Join(top, ".git")
		info, err := os.Lstat(dotGit)
		switch {
		case err != nil:
		case info.IsDir():
			return top, dotGit
		default:
			return top, sharedGitDir(dotGit)
		}
	}

	return "", ""
}

// sharedGitDir follows a worktree's .git file. An unpacked archive could bring
// one that points at any repository, so the repository must point back.
func sharedGitDir(dotGit string) string {
	own := readPointer(dotGit, "gitdir: ")
	if own == "" || readPointer(filepath.Join(own, "gitdir"), "") != dotGit {
		return ""
	}

	worktrees := filepath.Dir(own)
	if filepath.Base(worktrees) != "worktrees" {
		return ""
	}
	return filepath.Dir(worktrees)
}

// readPointer reads one of git's files that hold a path, and resolves the path.
func readPointer(file, prefix string) string {
	data, err := fsx.ReadFile(file, maxPointerSize)
	if err != nil {
		return ""
	}

	path := strings.TrimPrefix(strings.TrimSpace(string(data)), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}

	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	return path
}
