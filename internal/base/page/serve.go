package page

import "net/http"

// Policy is the Content-Security-Policy of a served page. It forbids scripts and
// style attributes, so draw a proportion with <meter> or inline SVG.
const Policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// SetHeaders sets the security headers that every answer carries.
func SetHeaders(header http.Header) {
	header.Set("Content-Security-Policy", Policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "private, no-cache")
}

// HandleAssets serves the stylesheet and the icon that the "head" template names.
func HandleAssets(mux *http.ServeMux, kit func() *Kit) {
	const caching = "private, max-age=600"

	mux.HandleFunc("GET /assets/style.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", caching)
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = w.Write(kit().style)
	})

	mux.HandleFunc("GET /assets/icon.svg", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", caching)
		http.ServeFileFS(w, r, shared, "assets/icon.svg")
	})
}
