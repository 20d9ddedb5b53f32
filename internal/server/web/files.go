package web

import (
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// A document is one file: as HTML, as lines, or not at all if binary or too large.
type document struct {
	skill.File
	Frontmatter string
	HTML        template.HTML
	Lines       []page.Line
}

func (p *skillPage) file(name string) (skill.File, error) {
	i, found := slices.BinarySearchFunc(p.Bundle.Files, name, func(f skill.File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return skill.File{}, registry.ErrNotFound
	}
	return p.Bundle.Files[i], nil
}

// read prepares a file for showing, rendered if it is Markdown and that is asked for.
func (p *skillPage) read(name string, rendered bool) (err error) {
	doc := &p.Document
	doc.File, err = p.file(name)
	if err != nil || len(doc.Data) > page.MaxShownBytes {
		return err
	}

	content, isText := page.Text(name, doc.Data)
	if !isText {
		return nil
	}

	if rendered && strings.EqualFold(path.Ext(name), ".md") {
		body := content
		if name == p.Bundle.Document {
			body, doc.Frontmatter = p.Bundle.Body, p.Bundle.Frontmatter
		}

		doc.HTML = page.Markdown(body, func(relative string) string { return p.linkTo(path.Join(path.Dir(name), relative)) })
		if doc.HTML != "" {
			return nil
		}
	}

	doc.Lines = page.Lines(content)
	return nil
}

// linkTo addresses a file of the skill, the list of files for another path within it, or a sibling.
func (p *skillPage) linkTo(name string) string {
	if !fs.ValidPath(name) {
		return p.siblingURL(name)
	}
	if _, err := p.file(name); err != nil {
		return p.URL("files")
	}
	return p.URL("files", name)
}

// download sends a file in a way that no browser displays.
func (p *skillPage) download(w http.ResponseWriter, name string) error {
	file, err := p.file(name)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	w.Header().Set("Content-Security-Policy", page.Policy+"; sandbox")
	_, _ = w.Write(file.Data)
	return nil
}
