package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/fault"
	"github.com/shelf-skills/shelf/internal/fsx"
	"github.com/shelf-skills/shelf/internal/text"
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
	team, private := TeamMemory(s.root), PrivateMemory(s.dirs)
	for prefix, dirs := range map[string][]string{
		"team/": {team}, "private/": {private}, "memory:": {team, private}, "memory:team/": {team}, "memory:private/": {private}, "note:": {Notes(s.root)},
	} {
		for _, dir := range dirs {
			if name, ok := strings.CutPrefix(document, prefix); ok {
				candidates = append(candidates, filepath.Join(dir, name))
			}
		}
	}
	if !strings.ContainsAny(target, `/\:`) && !strings.HasPrefix(target, ".") {
		candidates = []string{
			filepath.Join(TeamMemory(s.root), document), filepath.Join(PrivateMemory(s.dirs), document),
			filepath.Join(Notes(s.root), document), filepath.Join(s.root, "skills", target, skill.FileName),
		}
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
		return "", fault.New("not_found", "there is no memory, note, skill or file %s", target).WithHint("see shelf memory list, shelf notes list and shelf index")
	case 1:
		return found[0], nil
	}
	return "", fault.Usage("%s could be %s", target, strings.Join(found, " or ")).WithHint("name it by its path, such as %s", text.ShellWord(found[0]))
}
