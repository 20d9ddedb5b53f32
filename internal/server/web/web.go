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
		setHeaders(w, r)

		switch {
		case isWellKnown(r.URL.Path):
			indexes.ServeHTTP(w, r)
		case isMarketplace(r.URL.Path):
			s.serveMarketplace(w, r)
		default:
			pages.ServeHTTP(w, withOutage(r, lib.Unreachable()))
		}
	})
}

// IsIndex reports whether a path belongs to one of the indexes that installers read.
func IsIndex(path string) bool { return isWellKnown(path) || isMarketplace(path) }

func isWellKnown(path string) bool { return hasFolder(path, "/.well-known/") }

func isMarketplace(path string) bool { return hasFolder(path, pluginFolder) }

// hasFolder ignores a folder among a skill's own files.
func hasFolder(path, folder string) bool {
	prefix, _, ok := strings.Cut(path, folder)
	return ok && !strings.Contains(prefix+"/", viewSeparator)
}

func setHeaders(w http.ResponseWriter, r *http.Request) {
	page.SetHeaders(w.Header())

	// With no referrer at all, a browser would hide the origin of the sign-in form too.
	w.Header().Set("Referrer-Policy", "same-origin")

	// Otherwise Back would show a private page after signing out.
	if viewerOf(r).Name != "" {
		w.Header().Set("Cache-Control", "private, no-store")
	}
}

type errorPage struct {
	frame
	Advice  string
	Missing bool
}

func renderError(w http.ResponseWriter, r *http.Request, status int, title, advice string) {
	render(w, r, status, "error", &errorPage{frame{Title: title}, advice, status == http.StatusNotFound})
}

// fail keeps the cause for the log, since it may name the server's folders or its upstream.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, registry.ErrNotFound) {
		renderError(w, r, http.StatusNotFound, "Not found", "There is nothing here that you can read.")
		return
	}

	slog.ErrorContext(r.Context(), "page failed", "path", r.URL.Path, "error", err)
	if errors.Is(err, catalog.ErrUnreachable) {
		renderError(w, r, http.StatusServiceUnavailable, "Not available now", "This replica has no copy of that. Try again when its registry is back.")
		return
	}

	renderError(w, r, http.StatusInternalServerError, "This could not be read", "The server’s log gives the cause.")
}
