// Package server serves a folder registry: the OCI distribution API under /v2/,
// and the web page everywhere else.
//
// Start with [Listen], then [Server.Serve]. A write is acknowledged only once it
// is on disk, a version's tag never moves, and what a token may not read looks
// like what does not exist. Other processes may write to the folder meanwhile.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	oci "cuelabs.dev/go/oci/ociregistry"
	"cuelabs.dev/go/oci/ociregistry/ociserver"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/served"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/internal/server/token"
	"github.com/shelf-skills/shelf/internal/server/web"
	"github.com/shelf-skills/shelf/registry"
)

const (
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 25 * time.Second
)

// Options configure a server. Only the TLS files, AllowAnonymous and a replica's fields may be left out.
type Options struct {
	Addr            string
	Dir             string // absolute; holds the registry and its tokens
	TLSCert, TLSKey string
	AllowAnonymous  bool // serve beyond loopback with no tokens
	MaxBlobSize     int64
	Timeout         time.Duration // for one request
	Log             *slog.Logger

	Upstream string           // makes a replica of this host[/namespace], and Dir holds only tokens
	Network  registry.Options // for Upstream
}

// A Server has its address, and answers once [Server.Serve] runs.
type Server struct {
	opts        Options
	listener    net.Listener
	tls         *tls.Config
	tokens      *token.Store
	key         *served.Key // set if writes need the owner's key while there are no tokens
	crossOrigin http.CrossOriginProtection
	library     *catalog.Library
	backend     guard // behind api, with access checked
	api, pages  http.Handler
}

// Listen opens the registry and takes the address.
func Listen(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{opts: opts, tokens: token.Open(opts.Dir)}
	address, err := net.ResolveTCPAddr("tcp", opts.Addr)
	if err != nil {
		return nil, fault.Usage("%w", err).WithHint("write it like --addr 127.0.0.1:5000")
	}

	hasTokens, err := s.tokens.InUse()
	if err != nil {
		return nil, err
	}

	exposed := !hasTokens && !address.IP.IsLoopback()
	if exposed && !opts.AllowAnonymous {
		return nil, fault.New(fault.NoTokens, "%s has no tokens, so anyone who reaches %s could read and publish", opts.Dir, opts.Addr).
			WithHint("first run shelf token create with the same --dir, or pass --allow-anonymous")
	}

	if opts.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(opts.TLSCert, opts.TLSKey)
		if err != nil {
			return nil, fault.New(fault.BadCertificate, "cannot use %s with the key %s: %w", opts.TLSCert, opts.TLSKey, err).
				WithHint("both must be PEM files")
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}

	open := s.open
	if opts.Upstream != "" {
		open = s.openUpstream
	}

	backend, err := open(ctx)
	if err != nil {
		return nil, err
	}

	s.backend = guard{inner: backend}
	s.api = ociserver.New(s.backend, &ociserver.Options{WriteError: s.writeError})
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		s.library.Close()
		return nil, fault.New(fault.CannotListen, "%w", err).WithHint("choose another address with --addr")
	}

	if err := s.makeOwnerKey(); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// open sets up the pages, and returns what stands behind the API.
func (s *Server) open(ctx context.Context) (oci.Interface, error) {
	if err := os.MkdirAll(s.opts.Dir, 0o777); err != nil {
		return nil, err
	}

	state := filepath.Join(s.opts.Dir, stateFolder)
	journal := openJournal(filepath.Join(state, "journal.jsonl"), s.opts.Log)
	library, err := catalog.Open(ctx, catalog.Options{
		Location: s.opts.Dir, CacheFile: filepath.Join(state, "summaries.json"), Journaled: journal.publication,
	})
	if err != nil {
		return nil, err
	}

	s.library = library
	s.pages = web.New(library, func(r *http.Request) func(string) bool { return callerOf(r.Context()).canRead })
	return &folder{
		dir: s.opts.Dir, maxBlobSize: s.opts.MaxBlobSize, changed: library.Changed,
		journal: journal,
	}, nil
}

// URL is where the server listens.
func (s *Server) URL() string {
	if s.tls != nil {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Serve answers until ctx ends, then lets the requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	defer s.library.Close()
	server := &http.Server{
		Handler:           http.HandlerFunc(s.serveHTTP),
		TLSConfig:         s.tls,
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: min(headerTimeout, s.opts.Timeout),
		ReadTimeout:       s.opts.Timeout,
		WriteTimeout:      s.opts.Timeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(s.opts.Log.Handler(), slog.LevelWarn),
	}

	if s.key != nil {
		s.opts.Log.InfoContext(ctx, "without tokens, a write needs the owner's key", "key_file", s.key.Path)
	}

	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- server.ServeTLS(s.listener, "", "")
		} else {
			failed <- server.Serve(s.listener)
		}
	}()

	select {
	case err := <-failed:
		s.withdrawKey()
		return err
	case <-ctx.Done():
		s.withdrawKey()
	}

	s.opts.Log.InfoContext(ctx, "stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
