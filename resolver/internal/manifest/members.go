package manifest

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/tomldoc"
)

// readMembers returns clean patterns, each for folders beneath the project.
func readMembers(value *tomldoc.Value) []string {
	if value == nil {
		return nil
	}

	var patterns []string
	for _, written := range value.Texts() {
		pattern := path.Clean(strings.ReplaceAll(written, `\`, "/"))
		switch {
		case pattern == "." || !filepath.IsLocal(pattern):
			value.Fail("the member %q is not a folder beneath this one, such as \"services/*\"", written)
		case !doublestar.ValidatePattern(pattern):
			value.Fail("the member %q has a bracket that is not closed", written)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// HasMember reports whether the members include dir, a slash-separated path from the project.
func (m *Manifest) HasMember(dir string) bool {
	for _, pattern := range m.Members {
		if MatchMember(pattern, dir) {
			return true
		}
	}
	return false
}

// MatchMember matches one pattern. No wildcard stands for node_modules or a dot
// folder, which hold other people's projects, installed skills and worktrees.
func MatchMember(pattern, dir string) bool {
	for name := range strings.SplitSeq(dir, "/") {
		foreign := name == "node_modules" || strings.HasPrefix(name, ".")
		if foreign && !strings.Contains("/"+pattern+"/", "/"+name+"/") {
			return false
		}
	}
	return doublestar.MatchUnvalidated(pattern, dir)
}
