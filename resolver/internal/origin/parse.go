package origin

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/httpx"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// Typed is a source as someone typed it.
type Typed struct {
	Source
	Track
	Name      string // a bare name, which has no Location yet
	Shorthand bool   // owner/repo, which could be meant as a folder
	Latest    bool   // @latest: the newest version, whatever range the manifest has
	// RefAndDir is the rest of a forge's tree URL. Only the repository can
	// tell where the ref ends, since refs may hold slashes.
	RefAndDir string
}

// Parse reads any spelling of a source, and refuses one that holds a credential.
func Parse(spelled string) (Typed, error) {
	spelled = strings.TrimSpace(spelled)
	if err := refuseCredential(spelled); err != nil {
		return Typed{}, err
	}

	typed, err := parse(spelled)
	if rest, latest := strings.CutSuffix(spelled, "@latest"); latest {
		if unranged, restErr := parse(rest); restErr == nil && unranged.Kind == OCI && unranged.Track == (Track{}) {
			typed, err = unranged, nil
			typed.Latest = true
		}
	}

	if err == nil && typed.Name == "" {
		err = typed.Source.Check()
	}
	if err == nil {
		err = typed.Track.Check()
	}
	if err == nil {
		err = Track{Ref: typed.RefAndDir[:strings.IndexByte(typed.RefAndDir+"/", '/')]}.Check()
	}
	return typed, err
}

func parse(s string) (Typed, error) {
	first, _, nested := strings.Cut(s, "/")
	bare, _, _ := strings.Cut(s, "#")
	switch {
	case IsPath(s):
		return Typed{Source: Source{Kind: Path, Location: CleanPath(s)}}, nil
	case strings.HasPrefix(s, "oci://"):
		return ParseOCI(s)
	case strings.HasPrefix(s, "git+"):
		return parseGit(strings.TrimPrefix(s, "git+")), nil
	case isForge(first):
		return parse("https://" + s)
	case strings.HasPrefix(s, "git@"), strings.HasPrefix(s, "ssh://"), strings.HasPrefix(s, "file://"):
		return parseGit(s), nil
	case strings.Contains(s, "://"):
		return parseWeb(s)
	case nested && (isHost(first) || first == Personal) && !strings.HasSuffix(bare, ".git"):
		return ParseOCI(s)
	case nested && isHost(first):
		return parseGit("https://" + s), nil
	case nested:
		owner, repo, _ := strings.Cut(bare, "/")
		if !skill.SafeName(owner) || !skill.SafeName(repo) || IsArchive(repo) {
			return Typed{}, fmt.Errorf("%q is not owner/repo, and a folder starts with ./", s)
		}

		typed := parseGit("https://github.com/" + s)
		typed.Location, typed.Shorthand = strings.TrimSuffix(typed.Location, ".git")+".git", true
		return typed, nil
	}

	name, versions, _ := strings.Cut(s, "@")
	if !skill.SafeName(name) || IsArchive(name) {
		return Typed{}, fmt.Errorf("%q is not a skill's name, and a folder or an archive starts with ./", s)
	}
	return Typed{Source: Source{Kind: OCI}, Track: Track{Range: versions}, Name: name}, nil
}

// ParseOCI reads a repository, then perhaps a range, a tag or a digest.
func ParseOCI(s string) (Typed, error) {
	if rest, ok := strings.CutPrefix(s, Personal+"/"); ok {
		name, versions, _ := strings.Cut(rest, "@")
		return Typed{Source: InRegistry(Personal, name), Track: Track{Range: versions}}, nil
	}

	reference, err := registry.ParseReference(s)
	if err != nil {
		return Typed{}, err
	}

	typed := Typed{Source: Source{Kind: OCI, Location: reference.Repository}, Track: Track{Range: reference.Range, Ref: reference.Digest}}
	if version, err := semver.StrictNewVersion(strings.TrimPrefix(reference.Tag, "v")); err == nil && typed.Ref == "" {
		typed.Range = version.String()
	} else if typed.Ref == "" {
		typed.Ref = reference.Tag
	}
	return typed, nil
}

func parseGit(s string) Typed {
	location, ref, _ := strings.Cut(s, "#")
	typed := Typed{Source: Source{Kind: Git, Location: strings.TrimSuffix(location, "/")}}
	if ref != "" && strings.ContainsRune("^~<>=*", rune(ref[0])) { // no ref starts like a range
		typed.Range = ref
	} else {
		typed.Ref = ref
	}
	return typed
}

func parseWeb(s string) (Typed, error) {
	link, err := url.Parse(s)
	if err != nil {
		return Typed{}, fmt.Errorf("%q is not a valid URL", s)
	}

	switch {
	case strings.HasSuffix(strings.TrimSuffix(link.Path, "/"), ".git"):
		return parseGit(s), nil
	case isForge(link.Host) && !IsArchive(link.Path):
		return parseForge(link)
	}

	link.Fragment = ""
	return Typed{Source: Source{Kind: URL, Location: strings.TrimSuffix(link.String(), "/")}}, nil
}

// parseForge reads a repository's page on GitHub or GitLab.
func parseForge(link *url.URL) (Typed, error) {
	repo, page, _ := strings.Cut(strings.Trim(link.Path, "/"), "/-/")
	host := strings.TrimPrefix(strings.ToLower(link.Host), "www.")
	parts := strings.SplitN(repo, "/", 3)
	if len(parts) < 2 {
		return Typed{}, fmt.Errorf("%s names no repository", address.Clean(link.String()))
	}
	if host == "github.com" && len(parts) == 3 {
		repo, page = parts[0]+"/"+parts[1], parts[2]
	}

	clone := url.URL{Scheme: "https", User: link.User, Host: host, Path: "/" + repo + ".git"}
	view, rest, _ := strings.Cut(page, "/")
	if view != "tree" && view != "blob" && view != "commit" {
		return parseGit(clone.String() + "#" + link.Fragment), nil
	}
	if strings.EqualFold(path.Base(rest), skill.FileName) {
		rest = path.Dir(rest)
	}
	return Typed{Source: Source{Kind: Git, Location: clone.String()}, RefAndDir: rest}, nil
}

func isForge(host string) bool {
	host = strings.TrimPrefix(strings.ToLower(host), "www.")
	return host == "github.com" || host == "gitlab.com"
}

func isHost(segment string) bool { return segment == "localhost" || strings.ContainsAny(segment, ".:") }

// IsPath reports whether s is spelled as a path on disk.
func IsPath(s string) bool {
	drive := len(s) > 2 && s[1] == ':' && (s[2] == '/' || s[2] == '\\')
	return (s != "" && strings.ContainsRune(`./~\`, rune(s[0]))) || drive
}

// CleanPath gives a path its one spelling, which [IsPath] recognises.
func CleanPath(s string) string {
	if strings.HasPrefix(s, "./~") {
		return "./" + path.Clean(s)
	}

	s = path.Clean(filepath.ToSlash(s))
	if !IsPath(s) {
		return "./" + s
	}
	return s
}

// IsArchive reports whether a path or URL names an archive.
func IsArchive(s string) bool {
	s, _, _ = strings.Cut(strings.ToLower(s), "?")
	for _, suffix := range []string{".zip", ".skill", ".tar.gz", ".tgz"} {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// Registry gives a registry's location its one spelling.
func Registry(s string) (string, error) {
	if IsPath(s) {
		return CleanPath(s), nil
	}

	s, written := address.Clean(s), s
	location := s
	for _, scheme := range []string{"oci://", "https://", "http://"} {
		location = strings.TrimPrefix(location, scheme)
	}

	location = strings.TrimSuffix(location, "/")
	if host, _, _ := strings.Cut(location, "/"); (location != Personal && !isHost(host)) || strings.ContainsAny(location, "@ ") {
		return "", fmt.Errorf("the registry %q is neither host/namespace nor a folder, which starts with ./ or /", s)
	}
	if written != s {
		return "", credentialError(s, Source{Kind: OCI, Location: location})
	}
	return location, nil
}

// CheckWebURL allows https, and http on loopback.
func CheckWebURL(s string) error {
	link, err := url.Parse(s)
	switch {
	case err != nil || link.Host == "":
		return fmt.Errorf("%q is not a URL", address.Clean(s))
	case link.Scheme != "https" && (link.Scheme != "http" || !httpx.Loopback(link.Host)):
		return fmt.Errorf("%s is refused: only https is used, and http on loopback", address.Clean(link.String()))
	}

	if _, hasPassword := link.User.Password(); hasPassword {
		return fmt.Errorf("the address of %s holds a password, and none is taken from a project or a server", address.Clean(s))
	}
	return nil
}

func checkGitURL(s string) error {
	scheme, rest, hasScheme := strings.Cut(s, "://")
	if !hasScheme { // user@host:path
		scheme, rest = "", s
	}

	authority, _, _ := strings.Cut(rest, "/")
	user, host, _ := strings.Cut(authority, "@")
	switch {
	case strings.HasPrefix(s, "-") || strings.HasPrefix(user, "-") || strings.HasPrefix(host, "-"):
	case scheme == "https" || scheme == "http":
		return CheckWebURL(s)
	case scheme == "ssh" || scheme == "file":
		return nil
	case !hasScheme && skill.SafeName(user) && strings.Contains(host, ":") && !strings.Contains(host, "::"):
		return nil
	}
	return fmt.Errorf("the git URL %q is refused: use https://, ssh://, user@host:path or file://", address.Clean(s))
}
