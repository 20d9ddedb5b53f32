package distill

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/agent/builtin"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

// An ownSkill is written in the project, not installed from elsewhere, and so may be edited.
type ownSkill struct {
	*skill.Skill
	dir string
}

func (s ownSkill) metadata(key string) string { return s.Fields.Get("metadata").Items.Get(key).Text }

func isDraft(s *skill.Skill) bool {
	return slices.ContainsFunc(s.Problems, func(p skill.Problem) bool { return p.Code == "draft" })
}

// ownSkills returns the project's own skills, from skills/ and the agents' folders.
func ownSkills(ctx context.Context, project *resolver.Project, root string) ([]ownSkill, error) {
	dirs, err := skillFolders(ctx, project, root)
	if err != nil {
		return nil, err
	}

	var own []ownSkill
	for _, dir := range dirs {
		file, err := fsx.ResolveWithin(root, filepath.Join(dir, skill.FileName))
		if err != nil || filepath.Base(file) != skill.FileName { // a link that leads elsewhere
			continue
		}
		if head, err := skill.ReadHead(file); err == nil {
			own = append(own, ownSkill{head, filepath.Dir(file)})
		}
	}
	return own, nil
}

func skillFolders(ctx context.Context, project *resolver.Project, root string) ([]string, error) {
	var dirs []string
	if tree, err := skill.OpenDir(filepath.Join(root, skillsFolder)); err == nil { // most projects have none
		for _, found := range tree.Skills() {
			if !found.IsSet() {
				dirs = append(dirs, filepath.Join(root, skillsFolder, found.Dir))
			}
		}
	}

	locked, err := project.List(ctx)
	if err != nil {
		return nil, err
	}

	fetched := map[string]bool{builtin.Name: true}
	for _, status := range locked {
		fetched[status.Name] = !status.Linked
	}

	listing, err := index.Open(root)
	if err != nil {
		return nil, err
	}

	catalog, err := listing.Scan()
	if err != nil {
		return nil, err
	}

	for _, entry := range catalog.Skills {
		if !fetched[entry.Name] {
			dirs = append(dirs, entry.Dir)
		}
	}
	return dirs, nil
}

// ownNamed returns the project's own skill of a name.
func (j *Job) ownNamed(name string) (ownSkill, bool) {
	i := slices.IndexFunc(j.own, func(s ownSkill) bool { return s.Folder == name || filepath.Base(s.dir) == name })
	if i < 0 {
		return ownSkill{}, false
	}
	return j.own[i], true
}

// used lists the project's own skills that the conversation loaded.
func (j *Job) used() []ownSkill {
	var used []ownSkill
	for _, use := range j.conversation.Uses {
		name := use.Skill[strings.LastIndexByte(use.Skill, ':')+1:] // a plugin's skill has a prefix
		found, ok := j.ownNamed(name)
		known := slices.ContainsFunc(used, func(s ownSkill) bool { return s.dir == found.dir })
		if ok && !use.Failed && !known {
			used = append(used, found)
		}
	}
	return used
}

// earlierDraft returns a draft that was made of this conversation.
func (j *Job) earlierDraft() (ownSkill, bool) {
	for _, s := range j.own {
		if isDraft(s.Skill) && s.metadata(conversationKey) == j.ConversationID() {
			return s, true
		}
	}
	return ownSkill{}, false
}
