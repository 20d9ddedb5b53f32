package allow

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
)

var (
	// scpForm is [USER@]HOST:PATH. Without a user, a number or a * after the colon is a port.
	scpForm = lazy.Regexp(`^(?:([^/:]+)@(\[[^\]/]+\]|[^/:]+):(.*)|([^/:\[]+):((?:\d*[^\d*/]|/).*))$`)

	plainUser = lazy.Regexp(`^[\w.+@-]*$`)
	plainHost = lazy.Regexp(`^(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?$`)
)

// An address is a source on a server, or a glob of them.
type address struct{ scheme, user, host, path string }

// splitAddress is by hand, since a glob is no valid URL.
func splitAddress(written string) address {
	scheme, rest, isURL := strings.Cut(strings.TrimPrefix(written, "git+"), "://")
	if !isURL {
		if groups := scpForm().FindStringSubmatch(written); groups != nil {
			return address{scheme: "ssh", user: groups[1], host: groups[2] + groups[4], path: groups[3] + groups[5]}
		}
		scheme, rest = "", written
	}

	a := address{scheme: strings.ToLower(scheme)}
	a.host, a.path, _ = strings.Cut(rest, "/")
	if at := strings.LastIndexByte(a.host, '@'); at >= 0 {
		a.user, a.host = a.host[:at], a.host[at+1:]
	}
	return a
}

// unambiguous reports whether every client and server would find the host and the path that a has.
func (a address) unambiguous() bool {
	if !plainUser().MatchString(a.user) || !plainHost().MatchString(a.host) {
		return false
	}
	return !climbs(a.path)
}

// climbs reports whether a path has a step up, however it is escaped.
func climbs(path string) bool {
	plain := strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/").Replace(strings.ToLower(path))
	escapedTwice := strings.Contains(plain, "%252")
	return escapedTwice || strings.Contains("/"+plain, "/..")
}

// place is host/path, without what differs between the spellings of one source.
func (a address) place() string {
	if a.scheme == "https" || a.scheme == "http" {
		a.path, _, _ = strings.Cut(a.path, "?")
	}
	return a.join()
}

// pattern is place for a glob.
func (a address) pattern() string {
	isIPv6 := strings.HasPrefix(a.host, "[") && plainHost().MatchString(a.host)
	if isIPv6 {
		return `\` + strings.Replace(a.join(), "]", `\]`, 1)
	}
	return a.join()
}

func (a address) join() string {
	usualPort := ":443"
	switch a.scheme {
	case "ssh":
		usualPort = ":22"
	case "http":
		usualPort = ":80"
	}

	host := strings.TrimSuffix(strings.ToLower(a.host), usualPort)
	host = strings.TrimSuffix(host, ".")
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		host = "docker.io"
	}

	// Elsewhere, a name in another case may have another owner.
	path := strings.Trim(a.path, "/")
	if slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org", "ghcr.io"}, host) {
		path = strings.ToLower(path)
	}

	if path == "" {
		return host
	}
	return host + "/" + withoutGit(path)
}

// withoutGit drops the .git that a repository's name may end in.
func withoutGit(path string) string {
	if repository, ok := strings.CutSuffix(path, ".git/**"); ok {
		return repository + "/**"
	}
	return strings.TrimSuffix(path, ".git")
}

// diskPath returns the folder that a glob names, if it is on this machine.
func diskPath(glob string) (folder string, ok bool) {
	if rest, isURL := strings.CutPrefix(strings.TrimPrefix(glob, "git+"), "file://"); isURL {
		return fromURLPath(rest), true
	}
	return glob, origin.IsPath(glob) || strings.HasPrefix(glob+"/", origin.Personal+"/")
}

// fileURLFolder is where a file:// repository really is.
func fileURLFolder(location string) (folder string, ok bool) {
	rest, isURL := strings.CutPrefix(location, "file://")
	if !isURL || !origin.IsPath(rest) || climbs(rest) {
		return "", false
	}

	folder, err := fsx.Resolve(filepath.FromSlash(fromURLPath(rest)))
	return folder, err == nil
}

func fromURLPath(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if drive := strings.TrimPrefix(path, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return path
}
