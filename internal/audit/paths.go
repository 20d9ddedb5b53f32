package audit

import (
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

// confinedPath is the real path, or "" if that is outside within.
func confinedPath(path, within string) string {
	if within == "" {
		return realPath(path)
	}
	if resolved, err := fsx.ResolveWithin(within, path); err == nil {
		return resolved
	}
	return ""
}

func realPath(path string) string {
	if resolved, err := fsx.Resolve(path); err == nil && path != "" {
		return resolved
	}
	return path
}

// agentHomePath is "" when there is no home, whatever the environment says.
func agentHomePath(id, home, path string) string {
	if home == "" {
		return ""
	}

	known, _ := agent.Find(id)
	return known.InHome(home, path)
}

func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func dirsDownTo(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append(dirsDownTo(parent), dir)
	}
	return []string{dir}
}
