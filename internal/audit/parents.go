package audit

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// parents lists the folders above the project whose skills an agent reads,
// nearest first. The home folder is never one: its skills are the user's.
func (r *run) parents(reach agent.Reach) []string {
	if reach == 0 {
		return nil
	}

	home := fsx.RealPath(r.Home)
	var dirs []string
	for dir := r.Root; !fsx.Exists(filepath.Join(dir, ".git")); {
		parent := filepath.Dir(dir)
		if dir == home || parent == home || parent == dir {
			if reach == agent.UpToRepository {
				return nil
			}
			break
		}

		dirs = append(dirs, parent)
		dir = parent
	}
	return dirs
}
