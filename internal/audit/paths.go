package audit

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// confinedPath is the real path, or "" if that is outside within.
func confinedPath(path, within string) string {
	if within == "" {
		return fsx.RealPath(path)
	}
	if resolved, err := fsx.ResolveWithin(within, path); err == nil {
		return resolved
	}
	return ""
}

// agentHomePath is "" when there is no home, whatever the environment says.
func agentHomePath(a agent.Agent, home, path string) string {
	if home == "" {
		return ""
	}

	return a.InHome(home, path)
}

func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// dirsDownTo lists the folders from the top of the file system down to dir.
func dirsDownTo(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append(dirsDownTo(parent), dir)
	}
	return []string{dir}
}
