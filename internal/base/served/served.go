// Package served holds what shelf serve and shelf's own client agree on, beyond
// the OCI protocol: the [Header] that marks such a server, and the [Key] that
// lets its owner write to a personal registry.
package served

// Header is on every answer of shelf serve. It tells a client that a version's
// tag is written atomically there. Its value is [Personal] or [Shared].
const Header = "Shelf-Registry"

// The values of [Header].
const (
	Personal = "personal" // a write needs the owner's key
	Shared   = "shared"
)
