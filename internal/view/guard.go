package view

import (
	"crypto/subtle"
	"net"
	"net/http"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/page"
)

// maxForm bounds a posted form, in which a byte of text may take three.
const maxForm = 8 << 20

// guard lets through only the requests of the person who has the link, and
// takes the key off their paths.
//
// The key is in the path and not in a cookie, because a browser sends a cookie
// to every port of a host, and so to any other program on this machine.
func (s *site) guard(next http.Handler) http.Handler {
	next = http.StripPrefix(s.base, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page.SetHeaders(w.Header())
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		// Under no-referrer a browser would hide the Origin of the view's own forms.
		w.Header().Set("Referrer-Policy", "same-origin")

		if reason := s.refusal(r); reason != "" {
			http.Error(w, reason, http.StatusForbidden)
			return
		}

		// The router tidies a path by a redirect, which would lose the key.
		if tidy := s.tidy(r.URL.EscapedPath()); tidy != r.URL.EscapedPath() {
			if r.URL.RawQuery != "" {
				tidy += "?" + r.URL.RawQuery
			}
			http.Redirect(w, r, tidy, http.StatusTemporaryRedirect)
			return
		}

		r.Body = http.MaxBytesReader(w, r.Body, maxForm)
		next.ServeHTTP(w, r)
	})
}

// refusal says why a request is not served, or returns "".
func (s *site) refusal(r *http.Request) string {
	entering := r.Method == http.MethodGet && r.URL.Path == s.base+entrance

	switch {
	case !isLocalHost(r.Host):
		return "shelf view answers only at 127.0.0.1 and localhost."
	case !s.hasKey(r.URL.EscapedPath()):
		return "Open the link that shelf view printed. It is new each time that the view starts."
	case isCrossSite(r) && !entering:
		return "shelf view takes no request from another site. Paste its link into the address bar."
	}
	return ""
}

// isLocalHost refuses any other name that was pointed at this machine.
// The port is free, since a tunnel may change it.
func isLocalHost(host string) bool {
	name, _, err := net.SplitHostPort(host)
	return err == nil && (name == "127.0.0.1" || name == "::1" || strings.EqualFold(name, "localhost"))
}

func (s *site) hasKey(escapedPath string) bool {
	key, _, _ := strings.Cut(strings.TrimPrefix(escapedPath, "/"), "/")
	return subtle.ConstantTimeCompare([]byte("/"+key), []byte(s.base)) == 1
}

// isCrossSite counts another port of this machine as another site.
func isCrossSite(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin != "" && origin != "http://"+r.Host {
		return true
	}

	from := r.Header.Get("Sec-Fetch-Site")
	return from != "" && from != "none" && from != "same-origin"
}

// tidy drops a path's dots and spare slashes, and keeps it under the key.
func (s *site) tidy(escapedPath string) string {
	return s.base + path.Clean("/"+strings.TrimPrefix(escapedPath, s.base))
}
