// Package view shows one person their project in a browser: what agents start
// with, their conversations, memories, notes and dream's proposals.
//
// Start with [Listen]. The pages are private and can write files, so they are
// served on loopback only, and only under the random key in [Server.URL].
// They need no script, and call the same functions as the commands.
package view

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/resolver"
)

// Options say whose project is shown.
type Options struct {
	Root string // the project's folder
	Dirs home.Dirs
}

// A site holds what every page is given. Pages open the stores anew for each
// request, because agents and commands change them while the view runs.
type site struct {
	root string
	dirs home.Dirs
	base string // "/KEY", which begins every address
}

func newSite(opts Options) *site {
	return &site{root: opts.Root, dirs: opts.Dirs, base: "/" + rand.Text()}
}

func (s *site) project() (*resolver.Project, error) {
	return resolver.Open(resolver.Options{Dir: s.root})
}

// A Server is a view that has its port.
type Server struct {
	site     *site
	listener net.Listener
}

// Listen takes a free port on loopback, and makes a new key.
func Listen(ctx context.Context, opts Options) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the view: %w", err)
	}
	return &Server{site: newSite(opts), listener: listener}, nil
}

// URL returns the link to the first page. It holds the key.
func (s *Server) URL() string {
	return "http://" + s.listener.Addr().String() + s.site.base + "/"
}

// Serve answers requests until ctx ends, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s.site.guard(s.site.routes()), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	// Browsers open spare connections, which would hold up a patient shutdown.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()

	err := server.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return err
}
