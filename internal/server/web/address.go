package web

import (
	"net/http"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// address serves what a path under /skills/ names: a skill if there is one, or else a
// namespace. A skill goes by its own name or its repository's, and a last slash is ignored.
func (s *site) address(w http.ResponseWriter, r *http.Request) {
	named, view, hasView := strings.Cut(r.PathValue("path"), viewSeparator)
	named = strings.TrimSuffix(named, "/")

	summary, isSkill := s.find(r, named)
	switch {
	case isSkill:
		s.skill(w, r, summary.Repository, strings.TrimSuffix(view, "/"))
	case hasView:
		fail(w, r, registry.ErrNotFound)
	default:
		s.list(w, r, named)
	}
}

// find looks up a readable skill by a path such as team/周报.
func (s *site) find(r *http.Request, named string) (catalog.Summary, bool) {
	namespace, name := path.Split(named)
	if skill.SafeName(name) {
		name = registry.RepositoryName(name)
	}

	summary, known := s.lib.Summary(namespace + name)
	if !known || !s.canRead(r)(summary.Repository) {
		return catalog.Summary{}, false
	}
	return summary, true
}

// siblingURL addresses a path such as ../sibling/SKILL.md, which an agent follows to
// the skill installed beside this one. It is empty if the viewer can read no such skill.
func (s *site) siblingURL(r *http.Request, repository, target string) string {
	beside, leaves := strings.CutPrefix(target, "../")
	name, file, _ := strings.Cut(beside, "/")
	if !leaves || !skill.SafeName(name) {
		return ""
	}

	sibling, found := s.find(r, path.Join(path.Dir(repository), name))
	switch {
	case !found:
		return ""
	case file == "" || strings.EqualFold(file, skill.FileName):
		return skillURL(sibling.Path())
	case path.Ext(file) == "": // probably a folder
		return skillURL(sibling.Path() + viewSeparator + "files")
	}
	return skillURL(sibling.Path() + viewSeparator + "files/" + file)
}

// A link is a place to go, and its label.
type link struct{ Text, URL string }

// trail links to all skills, and then to each namespace that holds a path, outermost first.
func (s *site) trail(r *http.Request, named string) []link {
	links := []link{{"All skills", skillURL("")}}

	segments := strings.Split(named, "/")
	for i, segment := range segments[:len(segments)-1] {
		links = append(links, link{segment, s.namespaceURL(r, path.Join(segments[:i+1]...))})
	}
	return links
}
