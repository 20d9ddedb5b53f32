package audit

import (
	"bytes"
	_ "embed"
	"html/template"
	"strconv"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

//go:embed html.tmpl
var pageTemplate string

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
	page, err := template.New("page").Funcs(template.FuncMap{"number": withCommas, "count": text.Count, "join": strings.Join}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}

	var out bytes.Buffer
	err = page.Execute(&out, r.htmlPage())
	return out.Bytes(), err
}

func withCommas(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

func (r *Report) htmlPage() htmlPage {
	page := htmlPage{Report: r}
	for _, a := range r.Agents {
		page.Agents = append(page.Agents, htmlAgent{a, barOf(a.Listing, a.Budget)})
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
		page.Skills = append(page.Skills, htmlSkill{s.Name, note, barOf(s.AlwaysOn, always), barOf(s.Tokens.Body, use), barOf(s.Tokens.Resources, files)})
	}
	return page
}
