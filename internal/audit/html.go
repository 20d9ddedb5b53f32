package audit

import (
	"embed"

	"github.com/shelf-skills/shelf/internal/base/page"
)

//go:embed assets templates
var pageFiles embed.FS

type htmlPage struct {
	*Report
	Agents []htmlAgent
	Skills []htmlSkill
}

type htmlAgent struct {
	Agent
	Size htmlBar
}

type htmlSkill struct {
	Name, Note         string
	Always, Use, Files htmlBar
}

type htmlBar struct{ Value, Percent int }

// barOf rounds up, so that a small cost still shows.
func barOf(value, full int) htmlBar {
	full = max(full, value, 1)
	return htmlBar{value, (100*value + full - 1) / full}
}

// HTML is the report as one page, with no script and no outside request.
func (r *Report) HTML() ([]byte, error) {
	return page.New(pageFiles, nil).Draw("audit", r.htmlPage())
}

func (r *Report) htmlPage() htmlPage {
	data := htmlPage{Report: r}
	for _, a := range r.Agents {
		data.Agents = append(data.Agents, htmlAgent{a, barOf(a.Listing, a.Budget)})
	}

	var always, use, files int
	for _, s := range r.Skills {
		always, use, files = max(always, s.AlwaysOn), max(use, s.Tokens.Body), max(files, s.Tokens.Resources)
	}

	for _, s := range r.Skills {
		note := s.Scope
		if s.Shelved {
			note += ", shelved"
		}
		data.Skills = append(data.Skills, htmlSkill{s.Name, note, barOf(s.AlwaysOn, always), barOf(s.Tokens.Body, use), barOf(s.Tokens.Resources, files)})
	}
	return data
}
