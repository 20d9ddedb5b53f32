package web

import "github.com/shelf-skills/shelf/internal/base/text"

// Install is the command that installs the page's version.
func (p *skillPage) Install() string {
	// Without a version, add takes no pre-release.
	if p.Version == p.Newest && !p.IsPrerelease(p.Version.Version) {
		return "shelf add " + text.ShellWord(p.Reference)
	}
	return "shelf add " + text.ShellWord(p.Reference+"@"+p.Version.Version)
}
