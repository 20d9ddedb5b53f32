package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/internal/server/token"
	"github.com/shelf-skills/shelf/internal/server/web"
)

// A caller is who sent a request. The zero value may do nothing.
type caller struct {
	address string
	open    bool // the server has no tokens
	owner   bool // it sent the key of a personal registry
	session bool // its token came from the sign-in form
	access  *token.Access
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who
}

func (c caller) canRead(repository string) bool {
	return c.open || (c.access != nil && c.access.CanRead(repository))
}

func (c caller) canPublish(repository string) bool {
	return c.open || (c.access != nil && c.access.CanPublish(repository))
}

// anonymous reports whether logging in could show more.
func (c caller) anonymous() bool { return !c.open && (c.access == nil || c.access.Anonymous()) }

func (c caller) name() string {
	if c.owner {
		return ownerName
	}
	if c.access == nil {
		return token.AnonymousName
	}
	return c.access.Name
}

func (c caller) viewer() web.Viewer {
	if c.open || c.anonymous() {
		return web.Viewer{Anonymous: c.anonymous()}
	}
	return web.Viewer{Name: c.name(), Session: c.session}
}

// secretOf takes a token as a password under any user name, as the user name alone, or as a bearer token.
func secretOf(r *http.Request) string {
	if user, password, ok := r.BasicAuth(); ok {
		return cmp.Or(password, user)
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (s *Server) identify(r *http.Request) (caller, error) {
	who := caller{address: r.RemoteAddr}
	if err := s.crossOrigin.Check(asForwarded(r)); err != nil {
		return who, clientError(http.StatusForbidden, oci.ErrDenied.Code(), "another site's page may not write here")
	}

	inUse, err := s.tokens.InUse()
	switch {
	case err != nil:
		return who, err
	case inUse:
		who.access, who.session, err = s.authenticate(r)
		return who, err
	case !s.opts.AllowAnonymous && !httpx.Loopback(r.Host):
		// This stops DNS rebinding: any site can point its own name at 127.0.0.1.
		return who, clientError(http.StatusForbidden, oci.ErrDenied.Code(), "a server with no tokens answers only to localhost: run shelf token create")
	}

	who.open = true
	who.owner, err = s.checkOwner(r)
	return who, err
}

// authenticate prefers a session to a header, so that the form can change the token.
func (s *Server) authenticate(r *http.Request) (access *token.Access, session bool, err error) {
	access, err = s.resumeSession(r)
	if !errors.Is(err, token.ErrUnknown) {
		return access, true, err
	}

	access, err = s.tokens.Authenticate(secretOf(r))
	switch {
	case !errors.Is(err, token.ErrUnknown):
	case wantsPage(r): // a browser that repeats an old password must still reach the form
		access, err = s.tokens.Authenticate("")
	default:
		err = clientError(http.StatusUnauthorized, oci.ErrUnauthorized.Code(), "%v", err)
	}
	return access, false, err
}

// needsLogin is for the routes that belong to no one repository. Clients learn
// from /v2/ how to log in and whether they did.
func (s *Server) needsLogin(route string) bool {
	if route == "/v2" || route == "/v2/" {
		return true
	}
	if strings.HasPrefix(route, "/assets/") { // the sign-in form needs them
		return false
	}
	if strings.HasPrefix(route, "/v2/") && route != "/v2/_catalog" {
		return false
	}

	tokens, _ := s.tokens.List()
	return !slices.ContainsFunc(tokens, func(t token.Token) bool { return t.Name == token.AnonymousName })
}
