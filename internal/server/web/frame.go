package web

import (
	"context"
	"net/http"
)

// A frame is what surrounds every page.
type frame struct {
	Title, Query string

	// render fills these in.
	Account account
	Outage  bool // this is a replica, and its registry is down
}

// framed is a pointer to a page that embeds a frame.
type framed interface{ fill(r *http.Request) }

type outageKey struct{}

func withOutage(r *http.Request, outage bool) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), outageKey{}, outage))
}

func (f *frame) fill(r *http.Request) {
	f.Account = accountOf(r)
	f.Outage, _ = r.Context().Value(outageKey{}).(bool)
}

func render(w http.ResponseWriter, r *http.Request, status int, name string, data framed) {
	data.fill(r)
	kit().Render(w, r, status, name, data)
}
