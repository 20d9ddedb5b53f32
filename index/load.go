package index

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// Body reads the skill's instructions, without the frontmatter.
func (e Entry) Body() (string, error) {
	data, err := fsx.ReadFile(e.realPath, skill.MaxDocumentSize)
	if err != nil {
		return "", err
	}

	parsed, err := skill.Parse(data, e.Name)
	if err != nil {
		return "", fmt.Errorf("%s: %w", e.Path, err)
	}
	return parsed.Body, nil
}

// Files names the skill's other files, slash-separated, without reading them.
func (e Entry) Files() ([]string, error) {
	files := []string{}
	err := fs.WalkDir(os.DirFS(e.realDir), ".", func(name string, found fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || name == filepath.Base(e.Path):
			return err
		case fsx.Litter(found.Name()):
			if found.IsDir() {
				return fs.SkipDir
			}
		case found.Type().IsRegular() || (!found.IsDir() && e.isFile(name)):
			files = append(files, name)
			if len(files) > skill.MaxFiles {
				return fault.New(fault.Limit, "it has more than the limit of %d files", skill.MaxFiles)
			}
		}
		return nil
	})

	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", e.Dir, err)
	}
	return files, nil
}

// ReadFile reads one of the skill's files, by its path within the skill. It
// reads nothing outside the skill, whether named outright or through a link.
func (e Entry) ReadFile(name string) ([]byte, error) {
	if filepath.Clean(name) == filepath.Base(e.Path) {
		return fsx.ReadFile(e.realPath, skill.MaxDocumentSize)
	}

	listThem := "see its files with: shelf load " + text.ShellWord(e.Name)
	path, inside := e.locate(name)
	if !inside {
		return nil, fault.New(fault.UnsafePath, "%q is outside the skill %s", name, e.Name).WithHint("%s", listThem)
	}

	if !isRegular(path) {
		files, _ := e.Files() // only for a better hint
		return nil, fault.New(fault.NotFound, "the skill %s has no file %q", e.Name, name).WithHint("%s", text.Suggest(name, files, listThem))
	}
	return fsx.Confined{Root: e.realDir, Path: path}.ReadFile(skill.MaxSize)
}

// locate resolves a name in the skill. path is empty if nothing has the name.
func (e Entry) locate(name string) (path string, inside bool) {
	if !filepath.IsLocal(name) {
		return "", false
	}

	path, err := filepath.EvalSymlinks(filepath.Join(e.realDir, name))
	return path, err != nil || owns(e.realDir, path)
}

func (e Entry) isFile(name string) bool {
	path, inside := e.locate(name)
	return inside && isRegular(path)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
