package source

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/resolver/internal/source/forge"
	"github.com/shelf-skills/shelf/skill"
)

var (
	// scpAddress is git's short spelling of ssh, [USER@]HOST:PATH. The host may be an alias.
	scpAddress = lazy.Regexp(`^(?:(\w[\w.+@-]*)@)?(\w[\w.-]*|\[[\da-fA-F:]+\]):([^:].*)$`)
	// After a colon, these are a registry's port and a password.
	portOrPassword = lazy.Regexp(`^(?:\d+(?:/|$)|[^/]*@)`)
	// This is taken for git only so that it is refused without repeating the password.
	scpWithPassword = lazy.Regexp(`^[^/:]+:[^/]+@[\w.-]+:\d*[^\d/][^/]*/`)
)

func namesGit(spelled string) bool {
	return hasGitPrefix(spelled) || looksLikeSCP(spelled) || scpWithPassword().MatchString(spelled)
}

func hasGitPrefix(spelled string) bool {
	return slices.ContainsFunc([]string{"git+", "git@", "ssh://", "file://"}, func(prefix string) bool {
		return strings.HasPrefix(spelled, prefix)
	})
}

// looksLikeSCP tells [USER@]HOST:PATH from HOST:PORT/NAME, NAME:TAG, NAME@sha256:…, C:\DIR and a URL.
func looksLikeSCP(spelled string) bool {
	location, _, _ := strings.Cut(spelled, "#")
	groups := scpAddress().FindStringSubmatch(location)
	if groups == nil || origin.IsPath(location) || strings.Contains(location, "://") {
		return false
	}

	user, host, repository := groups[1], groups[2], groups[3]
	if portOrPassword().MatchString(repository) || slices.Contains([]string{"sha256", "https", "http", "oci", "file"}, host) {
		return false
	}
	return user != "" || strings.Contains(repository, "/") || strings.HasSuffix(repository, ".git")
}

// looksLikeGit accepts a URL that ends in .git or #REF, a page on a forge, and
// any owner/repo or host/repo.git that the registry kind has passed over.
func looksLikeGit(spelled string) bool {
	full, isURL := asURL(spelled)
	if !isURL {
		return strings.Contains(spelled, "/")
	}

	link, err := url.Parse(full)
	if err != nil || origin.IsArchive(link.Path) {
		return false
	}

	hasRef := link.Fragment != "" && strings.Trim(link.Path, "/") != ""
	return forge.Recognizes(link) || endsInGit(link) || hasRef
}

func endsInGit(link *url.URL) bool {
	return strings.HasSuffix(strings.TrimSuffix(link.Path, "/"), ".git")
}

func parseGit(spelled string) (origin.Typed, error) {
	if namesGit(spelled) {
		return parseCloneURL(strings.TrimPrefix(spelled, "git+")), nil
	}

	if full, isURL := asURL(spelled); isURL {
		link, err := parseLink(full)
		if err != nil {
			return origin.Typed{}, err
		}
		if endsInGit(link) || !forge.Recognizes(link) {
			return parseCloneURL(full), nil
		}
		return parsePage(link)
	}

	first, _, _ := strings.Cut(spelled, "/")
	if origin.IsHost(first) {
		return parseCloneURL("https://" + spelled), nil
	}
	return parseShorthand(spelled)
}

// parseShorthand reads owner/repo, which is on GitHub.
func parseShorthand(spelled string) (origin.Typed, error) {
	withoutRef, _, _ := strings.Cut(spelled, "#")
	owner, repo, _ := strings.Cut(withoutRef, "/")
	if !skill.SafeName(owner) || !skill.SafeName(repo) || origin.IsArchive(repo) {
		return origin.Typed{}, fmt.Errorf("%q is not owner/repo, and a folder starts with ./", spelled)
	}

	typed := parseCloneURL("https://github.com/" + spelled)
	typed.Location = strings.TrimSuffix(typed.Location, ".git") + ".git"
	typed.Shorthand = true
	return typed, nil
}

// parseCloneURL reads an address for git, then perhaps #REF or #RANGE.
func parseCloneURL(s string) origin.Typed {
	location, ref, _ := strings.Cut(s, "#")
	typed := origin.Typed{Source: origin.Source{Kind: origin.Git, Location: strings.TrimSuffix(location, "/")}}
	if ref != "" && strings.ContainsRune("^~<>=*", rune(ref[0])) { // no ref starts like a range
		typed.Range = ref
	} else {
		typed.Ref = ref
	}
	return typed
}

// parsePage reads the address of a page on a forge.
func parsePage(link *url.URL) (origin.Typed, error) {
	page, err := forge.Read(link)
	if err != nil {
		return origin.Typed{}, err
	}

	typed := parseCloneURL(page.Clone + "#" + page.Ref)
	typed.RefAndDir = page.RefAndPath
	if strings.EqualFold(path.Base(typed.RefAndDir), skill.FileName) {
		typed.RefAndDir = path.Dir(typed.RefAndDir)
	}
	return typed, nil
}

// checkGit allows only transports that are safe to hand to git.
func checkGit(source origin.Source) error {
	scheme, rest, hasScheme := strings.Cut(source.Location, "://")
	if !hasScheme {
		scheme, rest = "", source.Location
	}

	authority, _, _ := strings.Cut(rest, "/")
	likeOption := strings.HasPrefix(source.Location, "-") || strings.HasPrefix(strings.TrimPrefix(authority, "["), "-") ||
		strings.Contains(authority, "@-") || strings.Contains(authority, "@[-")

	switch {
	case likeOption: // refused, whatever its scheme
	case scheme == "https" || scheme == "http":
		return origin.CheckWebURL(source.Location)
	case scheme == "ssh" || scheme == "file":
		return nil
	case !hasScheme && address.HasCredential("ssh://"+authority):
		return errors.New("the git address holds a password or token, which shelf never writes into a project; leave it out, and set up an ssh key")
	case !hasScheme && scpAddress().MatchString(rest) && !origin.IsPath(rest):
		return nil
	}
	return fmt.Errorf("the git URL %q is refused: use https://, ssh://, user@host:path or file://", address.Clean(source.Location))
}
