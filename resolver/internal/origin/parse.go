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
	if err := RefuseCredential(spelled); err != nil {
		return Typed{}, err
	}

	typed, ok := parseLatest(spelled)
	if ok {
		return typed, typed.check()
	}

	typed, err := parse(spelled)
	if err != nil {
		return typed, err
	}
	return typed, typed.check()
}

// parseLatest reads SOURCE@latest, where SOURCE is in a registry and has no range or ref.
func parseLatest(spelled string) (Typed, bool) {
	rest, ok := strings.CutSuffix(spelled, "@latest")
	if !ok {
		return Typed{}, false
	}

	typed, err := parse(rest)
	typed.Latest = true
	return typed, err == nil && typed.Traits().Registry && typed.Track == (Track{})
}

// parse hands an argument to the kind whose spelling it has.
func parse(spelled string) (Typed, error) {
	for _, kind := range Kinds() {
		if kind.Explicit != nil && kind.Explicit(spelled) {
			return kind.Parse(spelled)
		}
	}

	for _, kind := range Kinds() {
		if kind.Implicit != nil && kind.Implicit(spelled) {
			return kind.Parse(spelled)
		}
	}

	return Typed{}, fmt.Errorf("%q is no kind of source", spelled)
}

func (t Typed) check() error {
	if t.Name == "" { // a bare name has no location yet
		if err := t.Source.Check(); err != nil {
			return err
		}
	}
	if err := t.Track.Check(); err != nil {
		return err
	}

	refStart, _, _ := strings.Cut(t.RefAndDir, "/")
	return Track{Ref: refStart}.Check()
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
	if reference.Digest != "" {
		return typed, nil
	}

	version, notVersion := semver.StrictNewVersion(strings.TrimPrefix(reference.Tag, "v"))
	if notVersion == nil {
		typed.Range = version.String()
	} else {
		typed.Ref = reference.Tag
	}
	return typed, nil
}

// IsHost reports whether the first segment of an address names a host.
func IsHost(segment string) bool { return segment == "localhost" || strings.ContainsAny(segment, ".:") }

// IsPath reports whether s is spelled as a path on disk.
func IsPath(s string) bool {
	drive := len(s) > 2 && s[1] == ':' && (s[2] == '/' || s[2] == '\\')
	prefixed := s != "" && strings.ContainsRune(`./~\`, rune(s[0]))
	return prefixed || drive
}

// CleanPath gives a path its canonical spelling, which [IsPath] recognises.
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

// IsArchive reports whether a path or URL names an archive. That includes formats
// that cannot be read, so that the error names the format.
func IsArchive(s string) bool {
	s, _, _ = strings.Cut(strings.ToLower(s), "?")
	for _, suffix := range []string{".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".tar.zst", ".7z", ".rar"} {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

// Registry gives a registry's location its canonical spelling.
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
	host, _, _ := strings.Cut(location, "/")
	lacksHost := location != Personal && !IsHost(host)
	if lacksHost || strings.ContainsAny(location, "@ ") {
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
	if err != nil || link.Host == "" {
		return fmt.Errorf("%q is not a URL", address.Clean(s))
	}

	loopbackHTTP := link.Scheme == "http" && httpx.Loopback(link.Host)
	if link.Scheme != "https" && !loopbackHTTP {
		return fmt.Errorf("%s is refused: only https is used, and http on loopback", address.Clean(link.String()))
	}

	if _, hasPassword := link.User.Password(); hasPassword {
		return fmt.Errorf("the address of %s holds a password, and none is taken from a project or a server", address.Clean(s))
	}
	return nil
}
