package served

// A client that asks for the tags of a namespace's catalog may send ListingHeader,
// with the value ListingType. shelf serve then answers with a [Listing] of that
// media type. Other registries ignore the header, so asking costs no request.
const (
	ListingHeader = "Shelf-Accept"
	ListingType   = "application/vnd.shelf.catalog.listing.v1+json"
)

// A Listing describes every skill of a namespace that the caller may read.
// Repositories are named by their last segment.
type Listing[Entry any] struct {
	Skills map[string]Entry `json:"skills"`
	Others []string         `json:"others,omitempty"` // repositories that the server could not describe
}
