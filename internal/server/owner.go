package server

import (
	"net/http"

	oci "cuelabs.dev/go/oci/ociregistry"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/served"
)

// ownerName stands in the log and the journal for whoever sent the owner's key.
const ownerName = "owner"

// makeOwnerKey makes writes need a key, if they could reach the user's personal
// registry: what is published there gets installed, and every account on the
// machine can reach a loopback port.
func (s *Server) makeOwnerKey() error {
	if s.opts.Upstream != "" || s.opts.AllowAnonymous {
		return nil
	}

	dirs, err := home.Find()
	if err != nil {
		return nil //nolint:nilerr // with no home folder there is no personal registry
	}

	personal, err := fsx.Resolve(dirs.Registry())
	if err != nil {
		return nil //nolint:nilerr // a folder that the user cannot reach is no personal registry
	}

	dir, err := fsx.Resolve(s.opts.Dir)
	if err != nil {
		return err
	}

	overlaps := fsx.Within(personal, dir) || fsx.Within(dir, personal)
	if !overlaps {
		return nil
	}

	s.key, err = served.NewKey(dirs, s.listener.Addr())
	return err
}

// KeyFile is the file that holds the owner's key, or "" if writes need none.
func (s *Server) KeyFile() string {
	if s.key == nil {
		return ""
	}
	return s.key.Path
}

func (s *Server) withdrawKey() {
	if s.key != nil {
		s.key.Withdraw()
	}
}

// kind is the value of [served.Header].
func (s *Server) kind(who caller) string {
	if s.key != nil && who.open {
		return served.Personal
	}
	return served.Shared
}

// checkOwner is for a server with no tokens. It refuses a write that needs the key and lacks it.
func (s *Server) checkOwner(r *http.Request) (isOwner bool, err error) {
	if s.key == nil {
		return false, nil
	}

	isOwner = s.key.Matches(secretOf(r))
	if served.IsWrite(r) && !isOwner {
		return false, clientError(http.StatusUnauthorized, oci.ErrUnauthorized.Code(),
			"this is a personal registry: a write needs its owner's key as the password, from the file that shelf serve logged at its start")
	}
	return isOwner, nil
}
