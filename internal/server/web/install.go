package web

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

// Install is the command that installs the page's version.
func (p *skillPage) Install() string {
	source := p.Reference

	// add would take a host with no dot or port for a GitHub account.
	if !strings.ContainsAny(p.host(), ".:") {
		source = "oci://" + source
	}

	// Without a version, add takes no pre-release.
	if p.Version == p.Newest && !p.IsPrerelease(p.Version.Version) {
		return "shelf add " + text.ShellWord(source)
	}
	return "shelf add " + text.ShellWord(source+"@"+p.Version.Version)
}
