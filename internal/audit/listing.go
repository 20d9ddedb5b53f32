package audit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

// Modelled lists the agents whose listing can be built.
func Modelled() []string { return []string{"claude-code", "codex", "gemini", "opencode"} }

// A sighting is a skill as an agent comes upon it.
type sighting struct {
	*skill.Skill
	folder, path string
	linkedFile   bool
}

// habits are how an agent looks for skills.
type habits struct {
	depth     int
	dots      bool // it enters dot folders
	userFirst bool
}

func (r *run) listings() []Agent {
	wanted := r.Options.Agents
	if len(wanted) == 0 {
		wanted = agent.Defaults()
	}

	listings := []Agent{}
	for _, id := range Modelled() {
		known, _ := agent.Find(id)
		if !slices.Contains(wanted, id) && (!r.Detect || !r.hasFootprint(known)) {
			continue
		}

		a := Agent{ID: id, Name: known.Name, Dropped: []string{}, Shadowed: []string{}, Unseen: []string{}}
		var seen []sighting
		switch id {
		case "claude-code":
			seen = r.claudeListing(&a, r.sightings(known, habits{depth: 1, dots: true, userFirst: true}))
		case "codex":
			seen = codexListing(&a, r.sightings(known, habits{depth: 6}), r.Options.Window)
		case "gemini":
			seen = xmlListing(&a, r.sightings(known, habits{depth: 1}))
		default:
			seen = xmlListing(&a, r.sightings(known, habits{depth: 6, dots: true}))
		}

		r.noteUnseen(&a, seen)
		listings = append(listings, a)
	}

	return listings
}

// hasFootprint looks for the folder above one that only this agent reads.
func (r *run) hasFootprint(known agent.Agent) bool {
	own := func(dir string) bool { return strings.Contains(dir, strings.TrimSuffix(known.ID, "-code")) }
	return slices.ContainsFunc(known.Project, func(dir string) bool { return own(dir) && fsx.Exists(filepath.Join(r.Root, dir, "..")) }) ||
		(r.hasUser() && slices.ContainsFunc(known.User, func(dir string) bool { return own(dir) && fsx.Exists(filepath.Dir(known.InHome(r.Home, dir))) }))
}

func (r *run) noteUnseen(a *Agent, seen []sighting) {
	folders := map[string]bool{}
	for _, s := range seen {
		folders[s.folder] = true
	}

	for _, s := range r.Skills {
		if !s.Shelved && s.Scope != scopePlugin && !folders[s.Name] {
			a.Unseen = append(a.Unseen, s.Name)
		}
	}
}

// sightings lists what an agent finds, most preferred first, each real folder once.
func (r *run) sightings(known agent.Agent, how habits) []sighting {
	visited := map[string]bool{}
	var project, user []sighting
	for _, dir := range known.Project {
		project = r.walk(project, filepath.Join(r.Root, dir), how, r.Root, visited)
	}

	for _, dir := range known.User {
		if r.hasUser() {
			user = r.walk(user, known.InHome(r.Home, dir), how, "", visited)
		}
	}

	if how.userFirst {
		return append(user, project...)
	}
	return append(project, user...)
}

// walk stays inside within, if that is set.
func (r *run) walk(found []sighting, dir string, how habits, within string, visited map[string]bool) []sighting {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return found
	}
	return r.walkResolved(found, dir, resolved, how, within, visited)
}

func (r *run) walkResolved(found []sighting, dir, resolved string, how habits, within string, visited map[string]bool) []sighting {
	children, _ := os.ReadDir(resolved) // an unreadable folder is in the scan's warnings
	slices.SortStableFunc(children, func(a, b os.DirEntry) int { return cmp.Compare(claudeOrder(a.Name()), claudeOrder(b.Name())) })
	for _, child := range children {
		name, target := child.Name(), filepath.Join(resolved, child.Name())
		if fsx.Litter(name) || (!how.dots && name[0] == '.') || child.Type().IsRegular() {
			continue
		}
		if !child.IsDir() {
			target = r.follow(target)
		}
		if target == "" || visited[target] || (within != "" && !fsx.Within(within, target)) {
			continue
		}

		visited[target] = true
		document := filepath.Join(target, skill.FileName)
		if info, err := os.Lstat(document); err == nil {
			linked := info.Mode()&fs.ModeSymlink != 0
			if head := r.head(document, linked && within != ""); head != nil {
				found = append(found, sighting{head, name, filepath.Join(dir, name, skill.FileName), linked})
			}
		}

		if deeper := how; how.depth > 1 && !r.alone[target] {
			deeper.depth--
			found = r.walkResolved(found, target, target, deeper, within, visited)
		}
	}

	return found
}

// follow resolves a link in a real folder, or gives "". Most links lead into one
// folder, which is resolved only once.
func (r *run) follow(link string) string {
	if target, err := os.Readlink(link); err == nil && !filepath.IsAbs(target) {
		way, name := filepath.Split(target)
		way = filepath.Dir(link) + string(filepath.Separator) + way // not cleaned, since it may hold links
		if _, known := r.realDirs[way]; !known {
			r.realDirs[way], _ = filepath.EvalSymlinks(way)
		}

		if path := filepath.Join(r.realDirs[way], name); r.realDirs[way] != "" {
			if info, err := os.Lstat(path); err == nil && info.IsDir() {
				return path
			}
		}
	}

	resolved, _ := filepath.EvalSymlinks(link)
	return resolved
}

func (r *run) head(path string, mayLeave bool) *skill.Skill {
	if r.heads[path] != nil {
		return r.heads[path]
	}

	if mayLeave {
		if _, err := fsx.ResolveWithin(r.Root, path); err != nil {
			return nil
		}
	}

	r.heads[path], _ = skill.ReadHead(path) // the scan has warned of it
	return r.heads[path]
}

func (s sighting) has(codes ...string) bool {
	return slices.ContainsFunc(s.Problems, func(p skill.Problem) bool { return slices.Contains(codes, p.Code) })
}

func (s sighting) unreadable() bool {
	return s.Description == "" || s.has("text-before-frontmatter", "unclosed-frontmatter")
}

// codexListing is that of 0.177, which sends names and paths only. Its budget
// is 2% of the window, at four bytes a token.
func codexListing(a *Agent, found []sighting, window int) []sighting {
	a.Budget = window * 2 / 100 * 4
	found = slices.DeleteFunc(found, func(s sighting) bool { return s.unreadable() || s.has("bom") || s.linkedFile })
	var seen []sighting
	for _, s := range found {
		line := fmt.Sprintf("- %s: (file: r1/%s/%s)\n", cmp.Or(s.Name, s.folder), s.folder, skill.FileName)
		if a.Listing+len(line) <= a.Budget {
			a.Listing, a.Characters = a.Listing+len(line), a.Characters+utf8.RuneCountInString(line)
			a.Dropped, seen = append(a.Dropped, s.folder), append(seen, s)
		}
	}

	a.Skills = len(seen)
	if a.Skills > 0 {
		a.Note = "By default it sends no descriptions; shelf setup codex adds a pointer to AGENTS.md"
	}
	return seen
}

// xmlListing is that of Gemini CLI and OpenCode, which cut nothing.
func xmlListing(a *Agent, found []sighting) []sighting {
	const entry = "  <skill>\n    <name>%s</name>\n    <description>%s</description>\n    <location>%s</location>\n  </skill>\n"

	found = slices.DeleteFunc(found, sighting.unreadable)
	names := map[string]bool{}
	for _, s := range found {
		name := cmp.Or(s.Name, s.folder)
		if names[name] {
			a.Shadowed = append(a.Shadowed, name)
			continue
		}

		names[name] = true
		a.Characters += utf8.RuneCountInString(fmt.Sprintf(entry, name, s.Description, s.path))
	}

	a.Skills, a.Listing = len(names), a.Characters
	return found
}
