package server

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/server/token"
	"github.com/shelf-skills/shelf/internal/server/web"
)

const (
	sessionLifetime = 7 * 24 * time.Hour
	maxSignInForm   = 64 << 10
)

// cookieName includes the port, because a host's ports share their cookies, and
// one server must not replace another's.
func cookieName(r *http.Request) string {
	address := url.URL{Host: asForwarded(r).Host}
	return "shelf-session" + address.Port()
}

// setSession gives the browser a session, or takes it away if session is "".
func setSession(w http.ResponseWriter, r *http.Request, session string) {
	cookie := &http.Cookie{
		Name: cookieName(r), Value: session, Path: "/", MaxAge: int(sessionLifetime.Seconds()),
		HttpOnly: true, Secure: overTLS(r), SameSite: http.SameSiteLaxMode,
	}
	if session == "" {
		cookie.MaxAge = -1
	}

	http.SetCookie(w, cookie)
}

// resumeSession gives [token.ErrUnknown] for a request with no good session.
// A session opens only the pages, so it can never publish.
func (s *Server) resumeSession(r *http.Request) (*token.Access, error) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil || !isPage(r) {
		return nil, token.ErrUnknown
	}
	return s.tokens.Resume(cookie.Value)
}

// serveLogin shows and takes the form. A program that asks learns whether its token is good.
func (s *Server) serveLogin(w http.ResponseWriter, r *http.Request) error {
	who := callerOf(r.Context())
	next := localAddress(r.URL.Query().Get("next"))

	switch {
	case who.open:
		seeOther(w, next)
	case r.Method == http.MethodPost:
		return s.signIn(w, r)
	case wantsPage(r):
		web.SignIn{Next: next}.Serve(w, r, http.StatusOK)
	case who.anonymous():
		return oci.ErrUnauthorized
	default:
		seeOther(w, next)
	}

	return nil
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInForm)
	secret := strings.TrimSpace(r.PostFormValue("token"))
	next := localAddress(r.PostFormValue("next"))

	session, err := s.tokens.NewSession(secret, time.Now().Add(sessionLifetime))
	if errors.Is(err, token.ErrUnknown) {
		askToSignIn(w, r, web.SignIn{Next: next, Refused: true})
		return nil
	}
	if err != nil {
		return err
	}

	setSession(w, r, session)
	web.SignedIn(w, r, next)
	return nil
}

func signOut(w http.ResponseWriter, r *http.Request) {
	setSession(w, r, "")
	seeOther(w, "/")
}

// askToSignIn answers with the form. Its challenge is not Basic, for which a
// browser would show a prompt of its own, with no way to sign out.
func askToSignIn(w http.ResponseWriter, r *http.Request, form web.SignIn) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="shelf"`)
	form.Serve(w, r, http.StatusUnauthorized)
}

// seeOther sends the address as it is. [http.Redirect] would tidy it after it was checked.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}

// localAddress returns address if a browser would find it on this server, and else "/".
func localAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") {
		return "/"
	}

	// This escapes a backslash, which browsers read as a slash.
	local := parsed.RequestURI()
	if strings.HasPrefix(local, "//") {
		return "/"
	}
	return local
}
