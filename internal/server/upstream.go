package server

import (
	"context"
	"net/http"

	oci "cuelabs.dev/go/oci/ociregistry"
	"cuelabs.dev/go/oci/ociregistry/ociclient"
	"cuelabs.dev/go/oci/ociregistry/ocifilter"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/internal/server/upstream"
	"github.com/shelf-skills/shelf/internal/server/web"
)

// openUpstream is [Server.open] for a replica, which writes nothing here or there.
func (s *Server) openUpstream(ctx context.Context) (oci.Interface, error) {
	behind, err := upstream.Open(s.opts.Upstream, s.opts.Network)
	if err != nil {
		return nil, err
	}

	lib, err := catalog.Open(ctx, catalog.Options{Location: behind.Host + "/" + behind.Namespace, Network: s.opts.Network})
	if err != nil {
		return nil, err
	}

	s.library = lib
	s.pages = web.New(lib, func(r *http.Request) func(string) bool { return callerOf(r.Context()).canRead })
	client, err := ociclient.New(behind.Host, &ociclient.Options{Transport: replicaTransport{behind}, Insecure: behind.PlainHTTP})
	if err != nil {
		lib.Close()
		return nil, err
	}
	return ocifilter.ReadOnly(ocifilter.Select(client, behind.Holds)), nil
}

// A replicaTransport turns the upstream's refusal of the operator's login into a 403,
// so that visitors do not take it for a refusal of their own token.
type replicaTransport struct{ behind *upstream.Registry }

func (t replicaTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.behind.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		_ = response.Body.Close()
	} else if !upstream.Refused(err) {
		return response, err
	}
	return nil, clientError(http.StatusForbidden, oci.ErrDenied.Code(), "the registry behind this replica refuses the replica's own login")
}

func (s *Server) refuseReplicaWrite(r *http.Request) error {
	if s.opts.Upstream == "" || r.Method == http.MethodGet || r.Method == http.MethodHead {
		return nil
	}
	return clientError(http.StatusMethodNotAllowed, "NOT_ALLOWED", "this is a read-only replica: publish to the registry behind it")
}
