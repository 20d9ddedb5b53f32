package web

import (
	"context"
	"net/http"
	"net/url"
)

// A Viewer is who looks at a page. The zero value is anyone, on a server with no tokens.
type Viewer struct {
	Anonymous bool   // signing in could show more
	Name      string // of the token
	Session   bool   // the token came from the form, so signing out is possible
}

type viewerKey struct{}

// WithViewer returns a request whose page is drawn for viewer.
func WithViewer(r *http.Request, viewer Viewer) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), viewerKey{}, viewer))
}

func viewerOf(r *http.Request) Viewer {
	viewer, _ := r.Context().Value(viewerKey{}).(Viewer)
	return viewer
}

// An account is the corner of the frame that says who is signed in.
type account struct {
	Viewer
	SignInURL string // leads back to this page; empty on the form itself
}

func accountOf(r *http.Request) account {
	return account{viewerOf(r), "/login?next=" + url.QueryEscape(r.URL.RequestURI())}
}

// SignIn is the form that asks for a token.
type SignIn struct {
	Next    string // where to go afterwards
	Refused bool   // the last token was wrong
}

type signInPage struct {
	frame
	SignIn
	Host string
}

func (p *signInPage) fill(r *http.Request) { p.Account = account{Viewer: viewerOf(r)} }

// Serve answers with the form.
func (form SignIn) Serve(w http.ResponseWriter, r *http.Request, status int) {
	setHeaders(w, r)
	render(w, r, status, "signin", &signInPage{frame: frame{Title: "Sign in"}, SignIn: form, Host: r.Host})
}

// SignedIn answers a good token with a page that moves on to next at once.
//
// A redirect will not do. Chromium drops the pages that it keeps for Back when a
// cookie changes, but it can miss the page whose own navigation set that cookie.
func SignedIn(w http.ResponseWriter, r *http.Request, next string) {
	setHeaders(w, r)
	w.Header().Set("Refresh", "0; url="+next)
	kit().Render(w, r, http.StatusOK, "signed-in", next)
}
