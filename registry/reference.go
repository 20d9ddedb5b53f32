package registry

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"
	"golang.org/x/text/unicode/norm"
	oras "oras.land/oras-go/v2/registry"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/lazy"
	"github.com/shelf-skills/shelf/skill"
)

const scheme = "oci://"

// A Reference names a repository and, by at most one of Range, Tag and Digest, what is wanted of it.
type Reference struct {
	Repository string // host/path, with no scheme
	Range      string
	Tag        string
	Digest     string
}

// ParseReference reads [oci://]host/path, then @RANGE, :TAG or @sha256:HEX. Given
// both a tag and a digest, it keeps the digest. The last segment may be a skill's
// own name, which becomes its [RepositoryName].
func ParseReference(s string) (Reference, error) {
	if err := refuseCredential(s); err != nil {
		return Reference{}, err
	}

	var ref Reference
	rest, wanted, hasWanted := strings.Cut(strings.TrimPrefix(s, scheme), "@")
	slash, colon := strings.LastIndex(rest, "/"), strings.LastIndex(rest, ":")
	hasTag := slash >= 0 && colon > slash // a colon before the path belongs to a port
	if hasTag {
		rest, ref.Tag = rest[:colon], rest[colon+1:]
		if !validTag(ref.Tag) {
			return Reference{}, badReference(s, fmt.Sprintf("%q is not a tag; a range goes after @", ref.Tag))
		}
	}

	host, path, err := splitRepository(rest)
	if err != nil {
		return Reference{}, err
	}

	ref.Repository = host + "/" + path
	switch {
	case !hasWanted:
	case strings.Contains(wanted, ":"):
		if !validDigest(wanted) {
			return Reference{}, badReference(s, "a digest is sha256: and 64 lower-case hex digits")
		}
		ref.Tag, ref.Digest = "", wanted
	case ref.Tag != "":
		return Reference{}, badReference(s, "it has both a tag and a range")
	default:
		if _, err := semver.NewConstraint(wanted); err != nil || wanted == "" {
			return Reference{}, badReference(s, fmt.Sprintf("%q is not a range like ^1.2; a tag goes after a colon", wanted))
		}
		ref.Range = wanted
	}

	return ref, nil
}

func validTag(s string) bool { return oras.Reference{Reference: s}.ValidateReferenceAsTag() == nil }

func validDigest(s string) bool {
	return strings.HasPrefix(s, "sha256:") && digest.Digest(s).Validate() == nil
}

func badReference(s, why string) error {
	return fault.New(fault.BadReference, "%q is not a registry address: %s", s, why).
		WithHint("write a registry as HOST/NAMESPACE, and a skill as HOST/NAMESPACE/NAME, then @RANGE, :TAG or @sha256:HEX if needed")
}

// refuseCredential returns an error if s holds a password or token. Call it before
// building any message that repeats s.
func refuseCredential(s string) error {
	if !address.HasCredential(s) {
		return nil
	}
	return fault.New(fault.BadReference, "the address of %s holds a password or token", address.Clean(s)).
		WithHint("leave it out of the address, and log in with: shelf login HOST")
}

// splitNamespace reads [oci://]host[/path].
func splitNamespace(s string) (host, path string, err error) {
	if err := refuseCredential(s); err != nil {
		return "", "", err
	}

	bare := strings.TrimRight(strings.TrimPrefix(s, scheme), "/")
	if strings.Contains(bare, "://") {
		return "", "", badReference(s, "it takes no scheme other than oci://")
	}

	host, path, nested := strings.Cut(bare, "/")
	if (oras.Reference{Registry: host}).ValidateRegistry() != nil || strings.Trim(host, ".") == "" {
		return "", "", badReference(s, "it does not start with a host")
	}

	for segment := range strings.SplitSeq(path, "/") {
		if nested && !validSegment(segment) {
			return "", "", badReference(s, fmt.Sprintf("%q is not lower-case letters and digits joined by -, _ or a dot", segment))
		}
	}
	return strings.ToLower(host), path, nil
}

func splitRepository(s string) (host, path string, err error) {
	s = strings.TrimRight(s, "/")
	slash := strings.LastIndex(s, "/")
	if slash < 0 {
		return "", "", badReference(s, "it names no repository")
	}
	if name := s[slash+1:]; skill.SafeName(name) && !strings.HasSuffix(s[:slash], ":/") {
		s = s[:slash+1] + RepositoryName(name)
	}
	return splitNamespace(s)
}

var (
	segmentPattern = lazy.Regexp(`^[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*$`)
	derivedPattern = lazy.Regexp(`__[0-9a-f]{16}$`)
)

func validSegment(s string) bool { return segmentPattern().MatchString(s) }

// RepositoryName is the last segment of the repository that holds a skill. It is
// the name itself where registries allow that. Otherwise it is the name's ASCII
// words, "__" and 16 hex digits of its SHA-256, the same in every release. A skill
// whose own name has that ending cannot be published, so no two share a repository.
func RepositoryName(skillFolder string) string {
	if validSegment(skillFolder) {
		return skillFolder
	}

	name := norm.NFC.String(skillFolder)
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	words := strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
	words = strings.TrimRight(words[:min(len(words), 40)], "-")
	if words == "" {
		words = "skill"
	}

	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s__%x", words, sum[:8])
}
