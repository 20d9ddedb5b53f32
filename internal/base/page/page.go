// Package page is what shelf's web pages share: templates, styles, security
// headers, and the drawing of untrusted text, Markdown and differences.
//
// Start with [New], which adds a product's own templates and styles to the
// shared ones. Pages need no script and ask nothing of any other host.
// templates/shared.html lists the shared templates, and funcs.go the functions.
package page

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"log/slog"
	"net/http"
)

//go:embed assets templates
var shared embed.FS

// A Kit draws the pages of one product.
type Kit struct {
	templates *template.Template
	style     []byte
}

// New reads templates/*.html and assets/*.css from a product's embedded files,
// and panics if they are broken. funcs may be nil. Call it on first use.
func New(own fs.FS, funcs template.FuncMap) *Kit {
	kit := &Kit{templates: template.New("")}
	stylesheet := func() template.CSS { return template.CSS(kit.style) }
	kit.templates.Funcs(sharedFuncs()).Funcs(template.FuncMap{"stylesheet": stylesheet}).Funcs(funcs)

	for _, files := range []fs.FS{shared, own} {
		template.Must(kit.templates.ParseFS(files, "templates/*.html"))
		kit.style = append(kit.style, readStyles(files)...)
	}
	return kit
}

func readStyles(files fs.FS) []byte {
	names, _ := fs.Glob(files, "assets/*.css") // it fails only for a bad pattern

	var style []byte
	for _, name := range names {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			panic(err)
		}
		style = append(style, data...)
	}
	return style
}

// Draw returns a template's output. One that starts with "file-head" is a page
// that stands alone.
func (k *Kit) Draw(name string, data any) ([]byte, error) {
	var out bytes.Buffer
	err := k.templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

// Render answers a request with a template's output, whole or not at all.
func (k *Kit) Render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	out, err := k.Draw(name, data)
	if err != nil {
		slog.ErrorContext(r.Context(), "page failed", "path", r.URL.Path, "error", err)
		http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		return
	}

	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(out)
}
