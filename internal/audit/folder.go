package audit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// A folder is an author's skills, as those who install them all would get them.
type folder struct {
	root     string // absolute, with its links resolved
	tree     *skill.Tree
	skills   []skill.Found
	warnings []string // what was left out, and why
}

// openFolder finds the skill in dir, or the skills that dir offers.
func openFolder(dir string) (*folder, error) {
	tree, err := skill.OpenDir(dir)
	if err != nil {
		return nil, err
	}

	root, err := fsx.Resolve(dir)
	if err != nil {
		return nil, err
	}

	f := &folder{root: root, tree: tree}
	for _, found := range tree.Skills() {
		withheld := found.Withheld != "" && found.Dir != "."
		switch {
		case withheld || found.Nested || found.IsSet():
		case found.Err != nil:
			f.warnings = append(f.warnings, fmt.Sprintf("left out %s: %v", found.Dir, found.Err))
		case found.DuplicateOf != "":
			f.warnings = append(f.warnings, fmt.Sprintf("left out %s: %s has the same name", found.Dir, found.DuplicateOf))
		default:
			f.skills = append(f.skills, found)
		}
	}
	return f, nil
}

// load reads a skill without the files that would not be installed.
func (f *folder) load(dir string) (*skill.Bundle, error) {
	rel, err := filepath.Rel(f.root, dir)
	if err != nil {
		return nil, err
	}
	return f.tree.Load(filepath.ToSlash(rel))
}

func noSkillIn(dir string, warnings []string) error {
	if len(warnings) > 0 {
		return fault.New(fault.NoSkill, "no skill in %s can be read: %s", dir, warnings[0]).WithHint("shelf lint says what to mend")
	}
	return fault.New(fault.NoSkill, "there is no skill to install in or under %s", dir).
		WithHint("name a skill's folder, or leave out the folder to audit the project")
}

// scanFolder takes the skills of Options.Folder in place of the installed ones.
func (r *run) scanFolder() error {
	f, err := openFolder(r.Folder)
	if err != nil {
		return err
	}
	if len(f.skills) == 0 {
		return noSkillIn(r.Folder, f.warnings)
	}

	r.folder = f
	r.Warnings = append(r.Warnings, f.warnings...)
	for _, found := range f.skills {
		dir := filepath.Join(f.root, filepath.FromSlash(found.Dir))
		r.add(ScopeFolder, r.Root, index.Entry{
			Name:        found.Folder,
			Description: cmp.Or(found.Description, found.Lead),
			Dir:         dir,
			Path:        filepath.Join(dir, skill.FileName),
			Head:        found.Skill,
		})
	}
	return nil
}

// folderSkills lists the folder's skills as an agent would find them once installed.
func (r *run) folderSkills(known agent.Agent) []agent.Skill {
	var found []agent.Skill
	for _, entry := range r.entries {
		dir := filepath.Join(r.Root, known.Project[0])
		installed := foundSkill(entry.Head, entry.Name, filepath.Join(dir, entry.Name, skill.FileName), false)
		installed.Root = dir
		found = append(found, installed)
	}

	slices.SortStableFunc(found, func(a, b agent.Skill) int { return cmp.Compare(sortKey(a.Folder), sortKey(b.Folder)) })
	return found
}
