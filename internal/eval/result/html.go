package result

import (
	"embed"
	"html/template"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

//go:embed assets templates
var pageFiles embed.FS

// shownInPage bounds each answer and file, in characters. The workspace has them whole.
const shownInPage = 50_000

type htmlPage struct {
	Report
	Subject, Headline string
	Notes, Causes     []string
	Heading           row
	Totals            []row
	Sections          []htmlCase
}

type htmlCase struct {
	Name, Prompt string
	Arms         []htmlArm
}

type htmlArm struct {
	Label, Rate string
	Runs        []Run
}

// HTML is the report as one page with the outputs side by side. It has no
// script and makes no outside request.
func (r Report) HTML() ([]byte, error) {
	data := htmlPage{Report: r, Subject: r.subject(), Headline: r.headline(), Notes: r.notes(), Causes: r.errorLines(), Heading: r.heading(), Totals: r.totalRows()}
	for _, c := range r.Cases {
		arms := []htmlArm{{data.Heading.With, percent(c.With), c.withRuns}, {data.Heading.Base, percent(c.Base), c.baseRuns}}
		section := htmlCase{Name: c.Name, Arms: arms}
		if runs := slices.Concat(c.withRuns, c.baseRuns); len(runs) > 0 {
			section.Prompt = runs[0].Prompt
		}
		data.Sections = append(data.Sections, section)
	}

	kit := page.New(pageFiles, template.FuncMap{"clipped": clipped, "content": content})
	return kit.Draw("eval", data)
}

func clipped(s string) string { return page.Shown(text.Clip(s, shownInPage)) }

func content(file skill.File) string {
	decoded, isText := page.Text(file.Path, file.Data)
	if !isText {
		return "Not text: " + fsx.Size(int64(len(file.Data)))
	}
	return clipped(decoded)
}
