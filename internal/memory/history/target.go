package history

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// Find tells which file a user means by the name of a memory, a note or a
// skill, or by a path. The file may have been deleted since it was written.
func (s *Store) Find(target string) (string, error) {
	typed, err := filepath.Abs(target)
	if err != nil {
		return "", err
	}

	candidates := []string{typed, filepath.Join(typed, skill.FileName), filepath.Join(s.root, target)}
	document := strings.TrimSuffix(target, ".md") + ".md"
	candidates = append(candidates, s.candidatePaths(document)...)
	if !strings.ContainsAny(target, `/\:`) && !strings.HasPrefix(target, ".") {
		candidates = slices.Concat(s.candidatePaths("memory:"+document), s.candidatePaths("note:"+document))
		candidates = append(candidates, filepath.Join(s.root, "skills", target, skill.FileName))
		if skills, err := index.Open(s.root); err == nil {
			if entry, err := skills.Find(target); err == nil {
				candidates = append(candidates, entry.Path)
			}
		}

		if filepath.Ext(target) != "" {
			candidates = append(candidates, typed)
		}
	}

	var found []string
	for _, candidate := range candidates {
		f, err := s.locate(candidate)
		if err != nil || slices.Contains(found, f.name) {
			continue
		}
		if _, hash, err := f.read(); err == nil && (hash != Absent || fsx.Exists(f.versionPath(1))) {
			found = append(found, f.name)
		}
	}

	switch len(found) {
	case 0:
		return "", fault.New(fault.NotFound, "there is no memory, note, skill or file %s", target).
			WithHint("see shelf memory list, shelf notes list and shelf index")
	case 1:
		return found[0], nil
	}
	return "", fault.Usage("%s could be %s", target, strings.Join(found, " or ")).
		WithHint("name it by its path, such as %s", text.ShellWord(found[0]))
}

// candidatePaths gives the files that a name such as note:x.md or team/x.md may mean.
func (s *Store) candidatePaths(document string) []string {
	if name, isNote := strings.CutPrefix(document, "note:"); isNote {
		return []string{filepath.Join(Notes(s.root), name)}
	}

	document, isMemory := strings.CutPrefix(document, "memory:")
	place, name, hasPlace := strings.Cut(document, "/")
	private := append(ProjectMemory(s.root, s.dirs), PrivateMemory(s.dirs))

	var dirs []string
	switch {
	case !hasPlace && isMemory:
		dirs, name = append([]string{TeamMemory(s.root)}, private...), document
	case !hasPlace:
	case place == "team":
		dirs = []string{TeamMemory(s.root)}
	case place == "private":
		dirs = private
	case place == "user" || place == "unassigned":
		dirs = []string{PrivateMemory(s.dirs)}
	case skill.SafeName(place):
		dirs = []string{filepath.Join(AllProjectMemory(s.dirs), place)}
	}

	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}
