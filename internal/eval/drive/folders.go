package drive

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// maxOutputs bounds the bytes that are kept of the files that one run wrote.
const maxOutputs = 32 << 20

// folders are those of one run. All are new, and removed with root.
type folders struct {
	root string
	work string // where the agent starts
	home string // for the agent's settings and history
	temp string
}

func newFolders() (folders, error) {
	// Inside a repository, an agent would read its skills and instructions.
	for _, parent := range []string{os.TempDir(), "/tmp", "/var/tmp"} {
		parent, err := filepath.Abs(parent)
		if err != nil || repositoryOf(parent) != "" {
			continue
		}
		root, err := os.MkdirTemp(fsx.RealPath(parent), "shelf-run-")
		if err != nil {
			continue
		}

		at := folders{root: root, work: filepath.Join(root, "work"), home: filepath.Join(root, "home"), temp: filepath.Join(root, "tmp")}
		for _, dir := range []string{at.work, at.home, at.temp} {
			if err := os.Mkdir(dir, 0o700); err != nil {
				os.RemoveAll(root)
				return folders{}, err
			}
		}
		return at, nil
	}
	return folders{}, fmt.Errorf("%s cannot be written or is inside a repository; set TMPDIR to another folder", os.TempDir())
}

// bin holds the job's own programs.
func (f folders) bin() string { return filepath.Join(f.root, "bin") }

// fill writes the job's inputs and skills.
func (f folders) fill(job Job, skillsDir string) error {
	for _, file := range job.Files {
		if configuresAgent(file.Path) {
			return fmt.Errorf("the input file %s would configure the agent, which a case may not do", file.Path)
		}
		if err := writeInside(f.work, file); err != nil {
			return err
		}
	}

	for _, s := range job.Skills {
		if !filepath.IsLocal(s.Name) || filepath.Base(s.Name) != s.Name {
			return fmt.Errorf("%q cannot name a skill's folder", s.Name)
		}
		place := skillsDir
		if s.Shelved {
			place = agent.Shelved
		}
		for _, file := range s.Visible() {
			if err := writeInside(filepath.Join(f.work, place, s.Name), file); err != nil {
				return err
			}
		}
	}

	for _, program := range job.Programs {
		if err := writeInside(f.bin(), program); err != nil {
			return err
		}
	}

	if job.Prepare == nil {
		return nil
	}
	return job.Prepare(f.work)
}

// configuresAgent reports whether an agent takes hooks, servers or addresses from such a file.
func configuresAgent(path string) bool {
	names := []string{".git", ".env", ".agents", ".claude", ".codex", ".gemini", ".opencode", ".mcp.json", "opencode.json", "opencode.jsonc"}
	parts := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(names, part) })
}

func writeInside(dir string, file skill.File) error {
	if !filepath.IsLocal(file.Path) {
		return fmt.Errorf("the file %s is outside the run's folder", file.Path)
	}

	path := filepath.Join(dir, file.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if file.Exec {
		mode = 0o755
	}
	return os.WriteFile(path, file.Data, mode)
}

// stamps notes the state of each plain file under dir, by its relative path.
// Links are left out, since one could lead to a file of the user's.
func stamps(dir string) map[string]fsx.Stamp {
	found := map[string]fsx.Stamp{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
		switch {
		case entry == nil || path == dir:
		case entry.IsDir() && (configuresAgent(name) || entry.Name() == "node_modules" || fsx.Litter(entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && !configuresAgent(name):
			found[name] = fsx.StampAt(path)
		}
		return nil
	})
	return found
}

// changedFiles returns what was made or changed under dir, sorted by path.
func changedFiles(dir string, before map[string]fsx.Stamp) []skill.File {
	var names []string
	for name, stamp := range stamps(dir) {
		if stamp != before[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)

	var files []skill.File
	room := int64(maxOutputs)
	for _, name := range names {
		// A file that is too large is still known to exist.
		data, _ := fsx.ReadFile(filepath.Join(dir, name), room)
		room -= int64(len(data))
		files = append(files, skill.File{Path: name, Data: data})
	}
	return files
}
