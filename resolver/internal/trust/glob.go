// Package trust decides which repositories a [trust] glob covers, and whether a
// locked skill is what a trusted key signed.
//
// Start with [Covers] and [Verify]. No other spelling of a host escapes a glob,
// and a signature counts only for the name, version and content that it signs.
package trust

import (
	"net"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/registry"
)

// Under reports whether glob matches a slash-separated path or a folder above it.
func Under(glob, path string) bool {
	return doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
}

// Covers reports whether a glob covers host/path.
func Covers(glob, repository string) bool {
	if ref, err := registry.ParseReference(repository); err == nil {
		repository = ref.Repository
	}

	globHost, globPath, nested := strings.Cut(glob, "/")
	if nested {
		globPath = "/" + globPath
	}

	host, path, _ := strings.Cut(repository, "/")
	for _, pattern := range spellings(globHost) {
		for _, spelled := range spellings(host) {
			if Under(pattern+strings.ToLower(globPath), spelled+"/"+path) {
				return true
			}
		}
	}

	// A skill whose name no registry allows is kept under a derived one.
	named, err := registry.ParseReference(glob)
	return err == nil && named.Repository != glob && Covers(named.Repository, repository)
}

// spellings gives a host as written, and then in forms that all its other spellings share.
func spellings(written string) []string {
	written = strings.ToLower(written)
	name, port := strings.Trim(written, "[]"), ""
	if host, after, err := net.SplitHostPort(written); err == nil {
		name, port = host, after
	} else if !strings.Contains(name, ":") {
		name = written // brackets are a glob's
	}

	if number, err := strconv.Atoi(port); err == nil {
		port = strconv.Itoa(number)
	}

	name = strings.TrimSuffix(name, ".")
	switch {
	case httpx.Loopback(net.JoinHostPort(name, "443")):
		name = "localhost"
	case name == "index.docker.io" || name == "registry-1.docker.io":
		name = "docker.io"
	case net.ParseIP(name) != nil:
		name = net.ParseIP(name).String()
	}

	if port == "" || port == "80" || port == "443" {
		return []string{written, name, name + ":443"}
	}
	return []string{written, name + ":" + port}
}
