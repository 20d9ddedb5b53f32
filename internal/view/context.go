package view

import "net/http"

type contextPage struct {
	frame
	Root string
}

func (s *site) showContext(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, http.StatusOK, "context", contextPage{s.frame(tabContext, "Context"), s.root})
}
