package manifest

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// ReadAllow reads a list of globs of sources. The lock has the same, for sets.
// It returns nil only if there is no list: an empty one allows nothing.
func ReadAllow(value *tomldoc.Value) []string {
	if value == nil {
		return nil
	}

	globs := append([]string{}, value.Texts()...)
	for _, glob := range globs {
		if strings.TrimSpace(glob) == "" || !doublestar.ValidatePattern(glob) {
			value.Fail("%q is not a glob of sources, such as ghcr.io/acme/** or https://github.com/acme/**", glob)
		}
	}
	return globs
}
