package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/worktree"
)

// A project's history is kept by its path. So that it follows a move, each write
// records that path under the repository's mark, which the move takes along.

func (s *Store) historyAt(root string) string { return filepath.Join(s.dirs.Project(root), "history") }

// projectHistory is the project's history folder, which after a move is the
// former path's until the next write.
func (s *Store) projectHistory() string {
	own := s.historyAt(s.root)
	if fsx.Exists(own) {
		return own
	}

	// Where the former path is still there, this is a copy and not a move.
	former := recordedRoot(s.rootRecord())
	if former == "" || fsx.Exists(former) || !fsx.Exists(s.historyAt(former)) {
		return own
	}
	return s.historyAt(former)
}

// followMove brings a moved project's history to its present path.
func (s *Store) followMove(ctx context.Context) error {
	own := s.historyAt(s.root)
	if former := s.projectHistory(); former != own {
		if err := os.MkdirAll(filepath.Dir(own), 0o700); err != nil {
			return err
		}

		err := os.Rename(former, own)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // another writer may have been first
			return err
		}
	}

	if s.rootRecord() == "" {
		_ = MarkProject(ctx, s.root, s.dirs) // an agent's sandbox may protect .git, which must not stop the write
	}

	record := s.rootRecord()
	if record == "" || recordedRoot(record) == s.root {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return err
	}
	return fsx.WriteFile(record, []byte(s.root), 0o600)
}

// rootRecord is the file that says where the project last was, or "". A linked
// worktree has none, since it shares its mark with the others.
func (s *Store) rootRecord() string {
	top, gitDir := worktree.Find(s.root, s.dirs)
	m, marked := readMark(gitDir)
	if !marked || filepath.Dir(gitDir) != top {
		return ""
	}

	sum := sha256.Sum256([]byte(m.Key + "\x00" + strings.TrimPrefix(s.root, top)))
	return filepath.Join(s.dirs.Data, "roots-v1", fmt.Sprintf("%x", sum[:12]))
}

func recordedRoot(record string) string {
	root, _ := fsx.ReadFile(record, maxMarkSize) // with no record, no move is known
	return string(root)
}
