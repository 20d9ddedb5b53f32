package forge

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/lazy"
)

const (
	gitHub    = "github.com"
	gitHubRaw = "raw.githubusercontent.com"

	branches = "refs/heads/"
	tags     = "refs/tags/"
)

// A layout is how one forge arranges its addresses.
type layout struct {
	host       string                // "" for any
	path       func() *regexp.Regexp // its group "page" is what follows the repository
	repository string                // the path to clone, from the groups of path
	// read takes the page's first segment and the rest, and deletes the parameters that it uses.
	read func(view, rest string, query url.Values) (Page, bool)
}

const anyPage = `(?:/(?P<page>.*))?$`

var ownerAndName = lazy.Regexp(`^([^/]+/[^/]+?)(?:\.git)?` + anyPage)

// The first layout that fits is taken.
var layouts = []layout{
	{gitHub, ownerAndName, "${1}.git", readGitHub},
	{gitHubRaw, ownerAndName, "${1}.git", readRaw},
	{"bitbucket.org", ownerAndName, "${1}.git", readBitbucket},
	{"codeberg.org", ownerAndName, "${1}.git", readGitea},
	{"git.sr.ht", ownerAndName, "${1}", readSourceHut},

	// A forge on someone's own host is known by the shape of its pages.
	{"", lazy.Regexp(`^(.+?/.+?)(?:\.git)?/-/(?P<page>.*)$`), "${1}.git", readGitLab},
	{"", lazy.Regexp(`^([^/]+/[^/]+?)(?:\.git)?/(?P<page>(?:tree|blob)/.+)$`), "${1}.git", readGitHub},
	{"gitlab.com", lazy.Regexp(`^(.+/.+?)(?:\.git)?$`), "${1}.git", readGitLab},
	{"", lazy.Regexp(`^((?:.+?/)?_git/[^/]+)` + anyPage), "${1}", readAzure},
	{"", lazy.Regexp(`^(.+?/.+?)/(?P<page>(?:src|raw)/(?:branch|tag|commit)/.+)$`), "${1}.git", readGitea},
	{"", lazy.Regexp(`^([^/]+/)?projects/([^/]+)/repos/([^/]+)` + anyPage), "${1}scm/${2}/${3}.git", readBitbucketServer},
	{"", lazy.Regexp(`^([^/]+/)?users/([^/]+)/repos/([^/]+)` + anyPage), "${1}scm/~${2}/${3}.git", readBitbucketServer},
}

// A match is an address's path, split by a layout.
type match struct{ repository, page string }

func findLayout(link *url.URL) (layout, match, bool) {
	path := strings.Trim(link.Path, "/")
	for _, l := range layouts {
		if l.host != "" && l.host != hostOf(link) {
			continue
		}

		if groups := l.path().FindStringSubmatchIndex(path); groups != nil {
			expand := func(template string) string { return string(l.path().ExpandString(nil, template, path, groups)) }
			return l, match{expand(l.repository), expand("${page}")}, true
		}
	}
	return layout{}, match{}, false
}

func readGitHub(view, rest string, _ url.Values) (Page, bool) {
	switch view {
	case "tree", "blob", "blame", "raw", "commit", "commits":
		return Page{RefAndPath: rest}, true
	case "releases":
		return readRelease(rest)
	case "pull":
		return readRequest("refs/pull/", rest)
	}
	return Page{}, view == ""
}

func readRaw(view, rest string, _ url.Values) (Page, bool) {
	return Page{RefAndPath: view + "/" + rest}, rest != ""
}

func readGitLab(view, rest string, query url.Values) (Page, bool) {
	switch view {
	case "tree", "blob", "blame", "raw", "commit", "commits":
		prefix, ok := map[string]string{"": "", "heads": branches, "tags": tags}[strings.ToLower(take(query, "ref_type"))]
		return Page{RefAndPath: prefix + rest}, ok
	case "tags", "releases":
		return Page{RefAndPath: tags + rest}, rest != ""
	case "merge_requests":
		return readRequest("refs/merge-requests/", rest)
	}
	return Page{}, view == ""
}

func readGitea(view, rest string, _ url.Values) (Page, bool) {
	switch view {
	case "src", "raw", "commits":
		kind, refAndPath, _ := strings.Cut(rest, "/")
		prefix, ok := map[string]string{"branch": branches, "tag": tags, "commit": ""}[kind]
		return Page{RefAndPath: prefix + refAndPath}, ok && refAndPath != ""
	case "commit":
		return Page{RefAndPath: rest}, true
	case "releases":
		return readRelease(rest)
	case "pulls":
		return readRequest("refs/pull/", rest)
	}
	return Page{}, view == ""
}

func readAzure(view, rest string, query url.Values) (Page, bool) {
	path := take(query, "path")
	if view == "commit" {
		take(query, "refName") // the branch from which the commit was opened
		return pageAt(rest, path), true
	}

	version := take(query, "version")
	kind := version[:min(len(version), 2)]
	prefix, ok := map[string]string{"": "", "GB": branches, "GT": tags, "GC": ""}[kind]
	return pageAt(prefix+version[len(kind):], path), ok && view == ""
}

func readBitbucket(view, rest string, query url.Values) (Page, bool) {
	switch view {
	case "src", "raw":
		// Beside a commit, ?at= only labels it with a branch.
		ref, path, _ := strings.Cut(rest, "/")
		if at := take(query, "at"); at != "" && (ref == "" || ref == "HEAD") {
			ref = at
		}
		return pageAt(ref, path), true
	case "commits":
		return Page{RefAndPath: strings.NewReplacer("branch/", branches, "tag/", tags).Replace(rest)}, true
	case "branch":
		return Page{RefAndPath: branches + rest}, rest != ""
	}
	return Page{}, view == ""
}

func readBitbucketServer(view, rest string, query url.Values) (Page, bool) {
	if view == "commits" {
		return Page{RefAndPath: rest}, true
	}
	return pageAt(take(query, "at"), rest), view == "" || view == "browse" || view == "raw"
}

func readSourceHut(view, rest string, _ url.Values) (Page, bool) {
	switch view {
	case "tree", "blob", "commit", "refs":
		return Page{RefAndPath: strings.Replace(rest, "/item/", "/", 1)}, true
	}
	return Page{}, view == ""
}

func readRelease(rest string) (Page, bool) {
	tag, ok := strings.CutPrefix(rest, "tag/")
	return Page{RefAndPath: tags + tag}, ok
}

var requestPage = lazy.Regexp(`^(\d+)(?:/(?:files|commits|diffs))?$`)

// readRequest reads a pull or merge request, whose head is a ref under prefix.
func readRequest(prefix, rest string) (Page, bool) {
	groups := requestPage().FindStringSubmatch(rest)
	if groups == nil {
		return Page{}, false
	}
	return Page{Ref: prefix + groups[1] + "/head"}, true
}

// pageAt is a path at a ref. With no ref, a forge shows the default branch.
func pageAt(ref, path string) Page {
	if path = strings.Trim(path, "/"); path == "" {
		return Page{RefAndPath: ref}
	}
	return Page{RefAndPath: cmp.Or(ref, "HEAD") + "/" + path}
}

func take(query url.Values, name string) string {
	value := query.Get(name)
	query.Del(name)
	return value
}
