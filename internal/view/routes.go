package view

import (
	"net/http"

	"github.com/shelf-skills/shelf/internal/base/page"
)

// routes lists every address, as it reads after the key. A GET changes nothing.
func (s *site) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.showContext)

	mux.HandleFunc("GET "+entrance, s.enter)
	page.HandleAssets(mux, kit)
	mux.HandleFunc("/", s.notFound)
	return mux
}
