package result

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/linediff"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

//go:embed html.tmpl
var pageTemplate string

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
	page, err := template.New("page").Funcs(template.FuncMap{"shown": shown, "content": content}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}

	data := htmlPage{Report: r, Subject: r.subject(), Headline: r.headline(), Notes: r.notes(), Causes: r.errorLines(), Heading: r.heading(), Totals: r.totalRows()}
	for _, c := range r.Cases {
		arms := []htmlArm{{data.Heading.With, percent(c.With), c.withRuns}, {data.Heading.Base, percent(c.Base), c.baseRuns}}
		section := htmlCase{Name: c.Name, Arms: arms}
		if runs := slices.Concat(c.withRuns, c.baseRuns); len(runs) > 0 {
			section.Prompt = runs[0].Prompt
		}
		data.Sections = append(data.Sections, section)
	}

	var out bytes.Buffer
	err = page.Execute(&out, data)
	return out.Bytes(), err
}

func shown(s string) string { return text.Printable(text.Clip(s, shownInPage)) }

func content(file skill.File) string {
	decoded := text.Decode(file.Data)
	if !linediff.IsText([]byte(decoded)) {
		return "Not text: " + fsx.Size(int64(len(file.Data)))
	}
	return shown(decoded)
}
