package history

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/filelock"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/worktree"
	"github.com/shelf-skills/shelf/skill"
)

const (
	markFile    = "shelf-project.json"
	markVersion = 1
	maxMarkSize = 4 << 10
)

// A mark identifies one repository on this machine. It lies in the .git folder,
// which worktrees share, a move takes along and no commit can write to. A remote's
// address would not do: projects that start from one template have the same.
type mark struct {
	Version int    `json:"version"`
	Name    string `json:"name"` // makes the memories' folder easy to recognise
	Key     string `json:"key"`  // random
}

// AllProjectMemory holds a folder of private memories for each project.
func AllProjectMemory(dirs home.Dirs) string { return filepath.Join(PrivateMemory(dirs), "projects") }

// ProjectMemory gives the folders of the user's private memories about the
// project at root, which has its links resolved. New memories go in the first.
// The last goes by the project's path, and serves where there is no repository.
func ProjectMemory(root string, dirs home.Dirs) []string {
	folder := func(name, identity string) string {
		if !skill.SafeName(name) {
			name = "project"
		}

		sum := sha256.Sum256([]byte(identity))
		return filepath.Join(AllProjectMemory(dirs), fmt.Sprintf("%s-%x", name, sum[:8]))
	}

	byPath := folder(filepath.Base(root), "path\x00"+root)

	top, gitDir := worktree.Find(root, dirs)
	m, marked := readMark(gitDir)
	if !marked {
		return []string{byPath}
	}

	// One repository may hold several projects.
	within := filepath.ToSlash(strings.TrimPrefix(root, top))
	if within != "" {
		m.Name = filepath.Base(root)
	}
	return []string{folder(m.Name, "repository\x00"+m.Key+"\x00"+within), byPath}
}

// MarkProject gives the project's repository its mark, unless it has one or
// there is no repository.
func MarkProject(ctx context.Context, root string, dirs home.Dirs) error {
	top, gitDir := worktree.Find(root, dirs)
	if gitDir == "" {
		return nil
	}

	if err := os.MkdirAll(AllProjectMemory(dirs), 0o700); err != nil {
		return err
	}

	lock, err := filelock.Acquire(ctx, filepath.Join(AllProjectMemory(dirs), ".lock"), filelock.Options{})
	if err != nil {
		return err
	}
	defer lock.Release()

	path := filepath.Join(gitDir, markFile)
	if fsx.Exists(path) {
		return nil
	}

	data, err := json.Marshal(mark{markVersion, filepath.Base(top), rand.Text()})
	if err != nil {
		return err
	}
	return fsx.WriteFile(path, data, 0o644)
}

func readMark(gitDir string) (m mark, ok bool) {
	if gitDir == "" {
		return m, false
	}

	data, err := fsx.ReadFile(filepath.Join(gitDir, markFile), maxMarkSize)
	if err != nil {
		return m, false
	}

	err = json.Unmarshal(data, &m)
	return m, err == nil && m.Version == markVersion && m.Key != ""
}
