package manifest

import (
	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/tomldoc"
	"github.com/shelf-skills/shelf/resolver/internal/allow"
)

// ReadAllow reads a list of globs of sources. The lock has the same, for sets.
// It returns nil only if there is no list: an empty one allows nothing.
func ReadAllow(value *tomldoc.Value) []string {
	if value == nil {
		return nil
	}

	globs := append([]string{}, value.Texts()...)
	for _, glob := range globs {
		if !allow.Valid(glob) {
			value.Fail("%q is not a glob of sources, such as ghcr.io/acme/**, https://github.com/acme/** or ../skills/**", address.Clean(glob))
		}
	}
	return globs
}
