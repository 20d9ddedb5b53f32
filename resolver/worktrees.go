package resolver

import (
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/worktree"
)

// historyInAllWorktrees is what the user has installed in this project, in any
// worktree of its repository.
func (p *Project) historyInAllWorktrees() installedBefore {
	all := readHistory(p.historyPath())
	if p.opts.Global {
		return all
	}

	for _, root := range worktree.Twins(p.root, p.dirs) {
		// Agents' folders and linked skills are recorded by their full paths.
		moveHere := func(recorded string) string {
			if rest, inside := strings.CutPrefix(recorded, root+string(filepath.Separator)); inside {
				return p.root + string(filepath.Separator) + rest
			}
			return recorded
		}

		theirs := readHistory(p.at(root).historyPath())
		for _, mirror := range theirs.Mirrors {
			all.Mirrors = append(all.Mirrors, moveHere(mirror))
		}
		for name, identities := range theirs.Skills {
			for _, identity := range identities {
				all.Skills[name] = append(all.Skills[name], moveHere(identity))
			}
		}
	}

	return all
}
