package web

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// viewSeparator comes between a repository and a view of it in a URL. No repository
// has "-" as a segment.
const viewSeparator = "/-/"

// A skillPage is any view of one version of a skill.
type skillPage struct {
	frame
	Repository, Reference, Tab string
	Versions                   []registry.Version
	Version, Newest            registry.Version
	Bundle                     *skill.Bundle
	Facts                      facts
	Plugin                     *pluginGuide
	Document                   document
	From                       string // the version to compare with, if there is one
	Changes                    []page.Change

	Path       string // the repository, as people write it
	Trail      []link
	siblingURL func(target string) string
}

func skillURL(repository string) string {
	return (&url.URL{Path: "/skills/" + repository}).EscapedPath()
}

// URL addresses a view of the page's version, such as ("files", "SKILL.md").
func (p *skillPage) URL(view ...string) string { return p.At(p.Version.Version, view...) }

// At is URL for any version.
func (p *skillPage) At(version string, view ...string) string {
	target := p.Path
	if len(view) > 0 {
		target += viewSeparator + path.Join(view...)
	}
	return skillURL(target) + "?version=" + url.QueryEscape(version)
}

// skill serves a view of a skill. rest is what follows the [viewSeparator].
func (s *site) skill(w http.ResponseWriter, r *http.Request, repository, rest string) {
	view, name, _ := strings.Cut(rest, "/")
	page, err := s.open(r, repository)
	if err == nil {
		switch {
		case rest == "":
			page.Tab, err = "overview", page.read(page.Bundle.Document, true)
		case rest == "files", rest == "versions":
			page.Tab = rest
		case rest == "diff":
			page.Tab, err = rest, s.compare(r.Context(), page, r.URL.Query().Get("from"))
		case view == "files":
			page.Tab, err = "file", page.read(name, !r.URL.Query().Has("source"))
		case view == "raw":
			err = page.download(w, name)
			if err == nil {
				return
			}
		case rest == "zip":
			err = page.downloadZip(w, r)
			if err == nil {
				return
			}
		default:
			err = registry.ErrNotFound
		}
	}

	if err == nil {
		page.Facts, err = s.loadFacts(r, page)
	}

	if err != nil {
		fail(w, r, err)
		return
	}

	page.Plugin = s.pluginGuide(r, page)
	render(w, r, http.StatusOK, "skill", page)
}

func (s *site) open(r *http.Request, repository string) (*skillPage, error) {
	summary, known := s.lib.Summary(repository)
	if !known || !s.canRead(r)(repository) {
		return nil, registry.ErrNotFound
	}

	versions, err := s.lib.Skill(r.Context(), repository)
	if err != nil {
		return nil, err
	}

	page := &skillPage{
		frame: frame{Title: summary.Path()}, Repository: repository, Reference: r.Host + "/" + summary.Path(),
		Path: summary.Path(), Trail: s.trail(r, repository),
		siblingURL: func(target string) string { return s.siblingURL(r, repository, target) },
		Versions:   versions, Newest: catalog.Newest(versions),
	}

	i := page.position(cmp.Or(r.URL.Query().Get("version"), page.Newest.Version))
	if i < 0 {
		return nil, registry.ErrNotFound
	}

	page.Version = versions[i]
	page.From = page.Before(page.Version.Version)
	page.Bundle, err = s.lib.Bundle(r.Context(), repository, page.Version.Version)
	return page, err
}
