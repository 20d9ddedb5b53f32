package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/ocilayout"
	"github.com/shelf-skills/shelf/internal/base/served"
	"github.com/shelf-skills/shelf/internal/server/web"
)

// A response remembers what the log needs.
type response struct {
	http.ResponseWriter
	status  int
	failure error
}

func (r *response) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// A requestBody remembers why reading stopped, which ociserver does not pass on.
type requestBody struct {
	io.ReadCloser
	err error
}

func (b *requestBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		_, _ = io.WriteString(w, "ok\n")
		return
	}

	start, answer := time.Now(), &response{ResponseWriter: w}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	who, err := s.identify(r)
	w.Header().Set(served.Header, s.kind(who))
	if err == nil {
		err = s.route(answer, r.WithContext(context.WithValue(r.Context(), callerKey{}, who)))
	}
	if err != nil {
		s.writeError(answer, r, err)
	}

	level, attributes := slog.LevelInfo, []slog.Attr{
		slog.String("method", r.Method), slog.String("path", r.URL.Path), slog.Int("status", cmp.Or(answer.status, http.StatusOK)),
		slog.String("who", who.name()), slog.String("from", r.RemoteAddr), slog.Int64("ms", time.Since(start).Milliseconds()),
	}

	if answer.failure != nil {
		level, attributes = slog.LevelError, append(attributes, slog.String("error", answer.failure.Error()))
	}

	s.opts.Log.LogAttrs(r.Context(), level, "request", attributes...)
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) error {
	who := callerOf(r.Context())
	if !who.open {
		w.Header().Set("Cache-Control", "private")
	}

	if !isAPI(r) {
		r = web.WithViewer(asForwarded(r), who.viewer())
	}

	needsLogin := who.anonymous() && s.needsLogin(r.URL.Path)
	switch {
	case r.URL.Path == "/login":
		return s.serveLogin(w, r)
	case r.URL.Path == "/logout" && r.Method == http.MethodPost:
		signOut(w, r)
	case needsLogin && wantsPage(r):
		askToSignIn(w, r, web.SignIn{Next: r.URL.RequestURI()})
	case needsLogin:
		return oci.ErrUnauthorized
	case isAPI(r):
		return s.serveAPI(w, r)
	default:
		s.pages.ServeHTTP(w, r)
	}

	return nil
}

func isAPI(r *http.Request) bool { return r.URL.Path == "/v2" || strings.HasPrefix(r.URL.Path, "/v2/") }

// isPage reports whether an address is for people, and not for programs.
func isPage(r *http.Request) bool { return !isAPI(r) && !web.IsIndex(r.URL.Path) }

// wantsPage reports whether a browser is asking for a page.
func wantsPage(r *http.Request) bool {
	return isPage(r) && strings.Contains(r.Header.Get("Accept"), "text/html")
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) error {
	if err := s.refuseReplicaWrite(r); err != nil {
		return err
	}

	limit := s.opts.MaxBlobSize
	if parts := strings.Split(r.URL.Path, "/"); parts[len(parts)-2] == "manifests" {
		limit = ocilayout.MaxManifestSize
	}
	if r.ContentLength > limit {
		return tooLarge(limit)
	}
	if r.ContentLength != 0 {
		r.Body = &requestBody{ReadCloser: http.MaxBytesReader(w, r.Body, limit)}
	}

	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")

	if s.serveListing(w, r) {
		return nil
	}

	adapted, err := s.adapt(r)
	if err != nil {
		return err
	}

	s.api.ServeHTTP(w, adapted)
	return nil
}

func (s *Server) writeError(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, errNotMounted) {
		r.URL.RawQuery = ""
		s.api.ServeHTTP(w, r)
		return
	}

	if body, ok := r.Body.(*requestBody); ok && body.err != nil {
		err = clientError(http.StatusBadRequest, oci.ErrSizeInvalid.Code(), "the request's body did not arrive whole")
		if exceeded, ok := errors.AsType[*http.MaxBytesError](body.err); ok {
			err = tooLarge(exceeded.Limit)
		}
	} else if strings.HasPrefix(err.Error(), "invalid manifest JSON") { // ociserver gives this no status
		err = invalidManifest("%v", err)
	}

	switch _, status := oci.MarshalError(err); status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="shelf"`)
		w.Header().Set("Docker-Distribution-API-Version", "registry/2.0")
	case http.StatusInternalServerError: // the cause names the server's files
		if answer, ok := w.(*response); ok {
			answer.failure = err
		}
		err = errors.New("the server failed, and its log says why")
	}

	_ = oci.WriteError(w, err)
}
