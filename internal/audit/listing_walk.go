package audit

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// findSkills lists what an agent finds, most preferred first, each real folder once.
func (r *run) findSkills(known agent.Agent) []agent.Skill {
	how := *known.Listing
	visited := map[string]bool{}

	var project, user []agent.Skill
	for _, dir := range known.Project {
		project = r.walk(project, filepath.Join(r.Root, dir), how, r.Root, visited)
	}

	for _, parent := range r.parents(how.Above) {
		for _, dir := range known.Project {
			project = r.walk(project, filepath.Join(parent, dir), how, parent, visited)
		}
	}

	if r.hasUser() {
		for _, dir := range known.User {
			user = r.walk(user, known.InHome(r.Home, dir), how, "", visited)
		}
	}

	for i := range user {
		user[i].User = true
	}

	var found []agent.Skill
	if how.UserFirst {
		found = slices.Concat(user, project)
	} else {
		found = slices.Concat(project, user)
	}

	if how.Plugins {
		for _, plugin := range r.plugins {
			found = append(found, foundSkill(plugin.Head, plugin.Name, "", false))
		}
	}
	return found
}

func foundSkill(head *skill.Skill, folder, path string, linkedFile bool) agent.Skill {
	hasProblem := func(code string) bool {
		return slices.ContainsFunc(head.Problems, func(p skill.Problem) bool { return p.Code == code })
	}

	return agent.Skill{
		Folder:         folder,
		Path:           path,
		Name:           head.Name,
		Description:    head.Description,
		RawDescription: head.Fields.Get("description").Text,
		WhenToUse:      head.WhenToUse,
		Lead:           head.Lead,
		Hidden:         head.Hidden,
		BadFrontmatter: hasProblem("text-before-frontmatter") || hasProblem("unclosed-frontmatter"),
		BOM:            hasProblem("bom"),
		LinkedFile:     linkedFile,
	}
}

// walk adds the skills beneath dir to found. It stays inside within, if that is set.
func (r *run) walk(found []agent.Skill, dir string, how agent.Listing, within string, visited map[string]bool) []agent.Skill {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return found
	}

	first := len(found)
	found = r.walkResolved(found, dir, resolved, how, within, visited)
	for i := first; i < len(found); i++ {
		found[i].Root = dir
	}
	return found
}

func (r *run) walkResolved(found []agent.Skill, dir, resolved string, how agent.Listing, within string, visited map[string]bool) []agent.Skill {
	children, _ := os.ReadDir(resolved) // an unreadable folder is in the scan's warnings
	slices.SortStableFunc(children, func(a, b os.DirEntry) int { return cmp.Compare(sortKey(a.Name()), sortKey(b.Name())) })
	for _, child := range children {
		name, target := child.Name(), filepath.Join(resolved, child.Name())
		skipsDotFolder := !how.DotFolders && name[0] == '.'
		if fsx.Litter(name) || skipsDotFolder || child.Type().IsRegular() {
			continue
		}
		if !child.IsDir() {
			target = r.resolveLink(target)
		}

		outside := within != "" && !fsx.Within(within, target)
		if target == "" || visited[target] || outside {
			continue
		}

		visited[target] = true
		document := filepath.Join(target, skill.FileName)
		if info, err := os.Lstat(document); err == nil {
			linked := info.Mode()&fs.ModeSymlink != 0
			if head := r.head(document, linked && within != ""); head != nil {
				found = append(found, foundSkill(head, name, filepath.Join(dir, name, skill.FileName), linked))
			}
		}

		if how.Depth > 1 && !r.alone[target] {
			deeper := how
			deeper.Depth--
			found = r.walkResolved(found, filepath.Join(dir, name), target, deeper, within, visited)
		}
	}

	return found
}

// resolveLink resolves a link in a real folder, or gives "". Most links lead into one
// folder, which is resolved only once.
func (r *run) resolveLink(link string) string {
	if target, err := os.Readlink(link); err == nil && !filepath.IsAbs(target) {
		parent, name := filepath.Split(target)
		parent = filepath.Dir(link) + string(filepath.Separator) + parent // not cleaned, since it may hold links
		if _, known := r.realDirs[parent]; !known {
			r.realDirs[parent], _ = filepath.EvalSymlinks(parent)
		}

		if path := filepath.Join(r.realDirs[parent], name); r.realDirs[parent] != "" {
			if info, err := os.Lstat(path); err == nil && info.IsDir() {
				return path
			}
		}
	}

	resolved, _ := filepath.EvalSymlinks(link)
	return resolved
}

// head reads the start of a SKILL.md, or gives nil. With confine set, the file
// must be inside the project.
func (r *run) head(path string, confine bool) *skill.Skill {
	if r.heads[path] != nil {
		return r.heads[path]
	}

	if confine {
		if _, err := fsx.ResolveWithin(r.Root, path); err != nil {
			return nil
		}
	}

	r.heads[path], _ = skill.ReadHead(path) // the scan has warned of it
	return r.heads[path]
}

// sortKey orders folders as Claude Code does: case is ignored, and "_" comes before "-".
func sortKey(folder string) string {
	return strings.ReplaceAll(strings.ToLower(folder), "_", "!")
}
