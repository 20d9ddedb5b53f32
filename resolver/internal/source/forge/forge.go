// Package forge reads the address of a page on GitHub, GitLab, Azure DevOps,
// Bitbucket, Gitea, Forgejo or SourceHut: which repository it shows, at which
// ref, and which path in it. It goes by spelling alone.
//
// Every part of an address is used, known to change only how the page looks, or refused.
package forge

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/lazy"
)

// A Page is what an address shows. At most one of Ref and RefAndPath is set.
type Page struct {
	Clone string // the repository's address, for git
	Ref   string // or a range, if it was typed after #
	// RefAndPath is a ref, then perhaps a path. Only the repository can tell
	// where the ref ends, since refs may hold slashes.
	RefAndPath string
}

// Recognizes reports whether link is on a public forge, or is shaped like a page on any other.
func Recognizes(link *url.URL) bool {
	_, _, ok := findLayout(link)
	return ok || isPublic(link)
}

// Read says what the page at link shows.
func Read(link *url.URL) (Page, error) {
	shown := address.Clean(link.String())
	forge, match, ok := findLayout(link)
	if !ok {
		return Page{}, fmt.Errorf("%s names no repository", shown)
	}

	query, err := url.ParseQuery(link.RawQuery)
	if err != nil {
		return Page{}, fmt.Errorf("%s has a query that cannot be read", shown)
	}

	view, rest, _ := strings.Cut(match.page, "/")
	page, ok := forge.read(view, rest, query)
	if !ok {
		return Page{}, fmt.Errorf("%s is not the page of a repository, a folder, a branch, a tag or a commit", shown)
	}

	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !onlyForLooks().MatchString(name) {
			return Page{}, fmt.Errorf("%s has ?%s, which shelf cannot follow; leave it out, and name a ref as REPOSITORY#REF", shown, name)
		}
	}

	if link.Fragment != "" && !isAnchor(link, page) {
		if page != (Page{}) {
			return Page{}, fmt.Errorf("%s names a ref or a folder, and then #%s; leave one of them out", shown, link.Fragment)
		}
		page.Ref = link.Fragment
	}

	page.Clone = cloneURL(link, match.repository)
	return page, nil
}

var (
	onlyForLooks = lazy.Regexp(`^(?:tab|plain|raw|inline|display|blame|_a|anchor|fileviewer|line(?:End|Style|StartColumn|EndColumn)?|utm_\w+)$`)
	lineAnchor   = lazy.Regexp(`^(?:readme|(?:L|lines-)?\d+(?:C\d+)?(?:[-:]L?\d+(?:C\d+)?)?)$`)
	heading      = lazy.Regexp(`^[\pL\d_-]+$`)
)

// isAnchor reports whether what follows # is a place on the page, and so no ref.
func isAnchor(link *url.URL, page Page) bool {
	switch {
	case link.Query().Has("tab"): // GitHub's link to a heading of the README
		return heading().MatchString(link.Fragment)
	case page.RefAndPath == "":
		return false
	case strings.EqualFold(path.Ext(page.RefAndPath), ".md") && heading().MatchString(link.Fragment):
		return true
	}
	return lineAnchor().MatchString(link.Fragment)
}

func cloneURL(link *url.URL, repository string) string {
	clone := url.URL{Scheme: link.Scheme, User: link.User, Host: link.Host, Path: "/" + repository}
	if isPublic(link) {
		clone.Scheme, clone.Host = "https", hostOf(link)
	}
	if clone.Host == gitHubRaw {
		clone.Host = gitHub
	}
	return clone.String()
}

func hostOf(link *url.URL) string { return strings.TrimPrefix(strings.ToLower(link.Host), "www.") }

func isPublic(link *url.URL) bool {
	return slices.ContainsFunc(layouts, func(l layout) bool { return l.host != "" && l.host == hostOf(link) })
}
