package audit

import (
	"context"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/gitx"
	"github.com/shelf-skills/shelf/skill"
)

// CompareFolder is [Compare] for the skills that a folder offers, installed or not.
func CompareFolder(ctx context.Context, dir, ref string) (*Comparison, error) {
	if _, err := skill.OpenDir(dir); err != nil {
		return nil, err
	}

	before, after := map[string]measure{}, map[string]measure{}
	err := withRef(ctx, dir, ref, func(exported, _ string) error {
		return addAuthored(ctx, before, after, exported, dir)
	})
	if err != nil {
		return nil, err
	}
	if len(before)+len(after) == 0 {
		return nil, noSkillIn(dir, nil)
	}
	return newComparison(ref, before, after), nil
}

// addAuthored adds to each side the skills that its folder offers to others. They
// take the place of an installed copy, which may be stale.
func addAuthored(ctx context.Context, before, after map[string]measure, exported, dir string) error {
	// A skill that could not be installed at the ref counts as absent there, so
	// that the change that mends it can be compared.
	if old, err := openFolder(exported); err == nil {
		for _, found := range old.skills {
			_ = old.measureInto(before, found)
		}
	}

	inGit, err := skillsInGit(ctx, dir)
	if err != nil || len(inGit) == 0 {
		return err
	}

	current, err := openFolder(dir)
	if err != nil {
		return err
	}

	for _, found := range current.skills {
		if !inGit[found.Dir] { // no ref could hold it
			continue
		}
		if err := current.measureInto(after, found); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) measureInto(side map[string]measure, found skill.Found) error {
	if isInstalled(found.Dir) {
		return nil
	}

	bundle, err := f.tree.Load(found.Dir)
	if err != nil {
		return err
	}

	cost := index.Measure(bundle)
	side[found.Folder] = measure{&cost, bundle.Capabilities()}
	return nil
}

// skillsInGit names the folders of authored skills that git does not ignore.
func skillsInGit(ctx context.Context, dir string) (map[string]bool, error) {
	listing, err := gitx.List(ctx, dir)
	if err != nil || listing == nil {
		return nil, err
	}

	folders := map[string]bool{}
	for _, file := range listing.Files {
		if strings.EqualFold(path.Base(file), skill.FileName) && !isInstalled(path.Dir(file)) {
			folders[path.Dir(file)] = true
		}
	}
	return folders, nil
}

// isInstalled reports whether dir lies where a project keeps skills for its own
// agents, such as app/.claude/skills.
func isInstalled(dir string) bool {
	parents := strings.Split(path.Dir(dir), "/")
	for i, name := range parents[1:] {
		if name == "skills" && strings.HasPrefix(parents[i], ".") {
			return true
		}
	}
	return false
}
