// Package web shows a registry's skills to browsers, and to installers that
// read a .well-known index.
//
// Start with [New]. Pages are rendered on the server, need no script and ask
// nothing of any other host. A skill's text is always shown as text, and what
// a viewer may not read looks the same as what does not exist.
package web

import (
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/shelf-skills/shelf/internal/base/page"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
)

//go:embed assets templates
var embedded embed.FS

var kit = sync.OnceValue(func() *page.Kit {
	return page.New(embedded, template.FuncMap{"skillURL": skillURL})
})

type site struct {
	lib     *catalog.Library
	canRead func(*http.Request) func(repository string) bool
}

// New serves the pages and the .well-known indexes. canRead says which
// repositories a request may see.
func New(lib *catalog.Library, canRead func(*http.Request) func(repository string) bool) http.Handler {
	s, indexes := &site{lib, canRead}, wellKnown(lib, canRead)
	pages := http.NewServeMux()
	pages.HandleFunc("GET /{$}", s.home)
	pages.HandleFunc("GET /skills/{path...}", s.address)
	pages.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { fail(w, r, registry.ErrNotFound) })
	page.HandleAssets(pages, kit)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page.SetHeaders(w.Header())

		// A skill may have a .well-known folder among its own files.
		if prefix, _, ok := strings.Cut(r.URL.Path, "/.well-known/"); ok && !strings.Contains(prefix, viewSeparator) {
			indexes.ServeHTTP(w, r)
			return
		}

		if prefix, _, ok := strings.Cut(r.URL.Path, pluginFolder); ok && !strings.Contains(prefix+"/", viewSeparator) {
			s.serveMarketplace(w, r)
			return
		}

		pages.ServeHTTP(w, r)
	})
}

// A frame is what surrounds every page.
type frame struct{ Title, Query string }

type errorPage struct {
	frame
	Advice string
}

// fail keeps the cause for the log, since it may name the server's folders or its upstream.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, registry.ErrNotFound) {
		render(w, r, http.StatusNotFound, "error", errorPage{frame{Title: "Not found"}, "There is nothing here that you can read."})
		return
	}

	slog.ErrorContext(r.Context(), "page failed", "path", r.URL.Path, "error", err)
	render(w, r, http.StatusInternalServerError, "error", errorPage{frame{Title: "This could not be read"}, "The server’s log gives the cause."})
}

func render(w http.ResponseWriter, r *http.Request, status int, name string, data any) {
	kit().Render(w, r, status, name, data)
}
