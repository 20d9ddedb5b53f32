package server

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"

	"cuelabs.dev/go/oci/ociregistry/ociref"

	"github.com/shelf-skills/shelf/internal/base/served"
)

// serveListing answers a request for a catalog's tags with a [served.Listing], if the
// client asked for one. It reports false where the ordinary answer is due.
func (s *Server) serveListing(w http.ResponseWriter, r *http.Request) bool {
	repository, isTagList := strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/v2/"), "/tags/list")
	if !isTagList || !isCatalog(repository) {
		return false
	}

	w.Header().Add("Vary", served.ListingHeader)
	asked := r.Method == http.MethodGet && r.Header.Get(served.ListingHeader) == served.ListingType
	if !asked || !ociref.IsValidRepository(repository) || !validRepository(repository) {
		return false
	}

	// The ordinary answer asks such a caller to log in, which may show more.
	who := callerOf(r.Context())
	if who.anonymous() && !s.backend.isVisible(r.Context(), repository) {
		return false
	}

	listing, ok := s.library.Listing(r.Context(), path.Dir(repository), who.canRead)
	if !ok {
		return false
	}

	w.Header().Set("Content-Type", served.ListingType)
	_ = json.NewEncoder(w).Encode(listing) // it fails only if the client has gone
	return true
}
