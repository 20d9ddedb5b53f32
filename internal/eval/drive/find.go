package drive

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
)

func drivers() map[string]driver {
	return map[string]driver{
		"claude-code": claudeDriver(),
		"codex":       codexDriver(),
		"gemini":      geminiDriver(),
		"opencode":    openCodeDriver(),
	}
}

// IDs lists the agents that can be driven, installed or not.
func IDs() []string { return slices.Sorted(maps.Keys(drivers())) }

// Find looks for an agent on the user's PATH. It starts nothing.
func Find(agentID string) (*Agent, error) {
	d, known := drivers()[agentID]
	if !known {
		return nil, fault.Usage("shelf cannot run the agent %q", agentID).WithHint("--agent takes %s", strings.Join(IDs(), ", "))
	}

	for _, dir := range userPath() {
		path, err := exec.LookPath(filepath.Join(dir, d.program))
		if err != nil {
			continue
		}
		if d.ready != nil {
			if err := d.ready(); err != nil {
				return nil, err
			}
		}
		return &Agent{ID: agentID, Path: path, driver: d}, nil
	}

	if path, err := exec.LookPath(d.program); err == nil {
		return nil, fault.New(fault.NoProgram, "%s is inside this repository, which may not choose the agent", path).
			WithHint("install %s outside it", d.program)
	}
	return nil, fault.New(fault.NoProgram, "%s is not installed: it is not on PATH", d.program).
		WithHint("install it, or name another with --agent: %s", strings.Join(IDs(), ", "))
}

// userPath returns the folders of PATH that the project does not fill. Tools
// such as npm and direnv put a project's own folders there.
func userPath() []string {
	cwd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	project := repositoryOf(cwd)
	if project != "" && fsx.Within(project, fsx.RealPath(home)) {
		project = "" // a home that is kept in git is still the user's
	}

	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || project != "" && fsx.Within(project, fsx.RealPath(dir))
	})
}

// repositoryOf returns the root of the repository that holds dir, or "".
func repositoryOf(dir string) string {
	for dir = fsx.RealPath(dir); !fsx.Exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}
