// Package origin says where a skill comes from: its source, the versions to
// follow there, and the exact one that a lock holds. Spelling alone decides
// what a source is; nothing here touches the network or the disk.
//
// Start with [Parse]. What differs between kinds of source is in [Traits], which
// package source registers for each kind. Ask [Source.Traits]; do not compare kinds.
package origin

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/registry"
)

// Personal stands for the user's own folder registry, so that no path of one
// machine enters a manifest or a lock.
const Personal = "personal"

// A Source is a skill's identity.
type Source struct {
	Kind     Kind
	Location string // a repository, URL or path, slash-separated
	Dir      string // the skill's folder in a tree; "" at its root
}

// A Track says which versions of a source to follow. The zero Track follows the newest.
type Track struct {
	Range string
	Ref   string // a git ref, or an OCI tag or digest
}

// A Pin is one exact version of a source.
type Pin struct {
	Version  string
	Declared string // the frontmatter's version, where a git tag says another
	Commit   string
	Manifest string // OCI digests
	Layer    string
	Hash     string // the content hash; "" for a linked skill
}

// InRegistry is the source of the skill called name in a registry.
func InRegistry(location, name string) Source {
	return Source{Kind: OCI, Location: strings.TrimSuffix(location, "/") + "/" + registry.RepositoryName(name)}
}

// Namespace is the registry that holds an OCI source.
func (s Source) Namespace() string {
	return s.Location[:max(strings.LastIndexByte(s.Location, '/'), 0)]
}

// Host is the host of a source's registry. It is "" for a folder registry, and outside registries.
func (s Source) Host() string {
	host, _, _ := strings.Cut(s.Location, "/")
	inFolder := IsPath(s.Location) || host == Personal
	if inFolder || !s.Traits().Registry {
		return ""
	}
	return host
}

// Tree is the source that holds s and its siblings.
func (s Source) Tree() Source { return Source{Kind: s.Kind, Location: s.Location} }

// At is the skill in the tree's folder dir.
func (s Source) At(dir string) Source {
	s.Dir = dir
	if dir == "." {
		s.Dir = ""
	}
	return s
}

// Base is the last part of the source's spelling.
func (s Source) Base() string { return path.Base(cmp.Or(s.Dir, s.Location)) }

// IsFolder reports whether s is in a folder on disk, as opposed to an archive or a server.
func (s Source) IsFolder() bool { return s.Traits().OnDisk && !IsArchive(s.Location) }

// IsSite reports whether s is in an index that lists ready-made skills by name.
func (s Source) IsSite() bool { return s.Traits().Sites && !IsArchive(s.Location) }

// IncompleteHint says how to get the files that a skill from s lacks. It is "" if only its publisher can help.
func (s Source) IncompleteHint() string {
	if hint := s.Traits().IncompleteHint; hint != nil {
		return hint(s)
	}
	return ""
}

func (s Source) String() string {
	switch {
	case s.Dir == "":
		return s.Location
	case s.IsFolder():
		return s.Location + "/" + s.Dir
	}
	return s.Location + " (" + s.Dir + ")"
}

// Check refuses a source that must not be handed to git or the network.
func (s Source) Check() error {
	if s.Location == "" || strings.ContainsFunc(s.Location+s.Dir, isControl) {
		return fmt.Errorf("%s must name a source, on one line", s.Kind)
	}

	traits := s.Traits()
	badDir := traits.Registry || !fs.ValidPath(s.Dir)
	if s.Dir != "" && badDir {
		return fmt.Errorf("%q is not a folder inside the source", s.Dir)
	}

	if traits.Check == nil {
		return nil
	}
	return traits.Check(s)
}

// Check refuses a range that cannot be read, and a ref that git could take for an option.
func (t Track) Check() error {
	if _, err := parseRange(cmp.Or(t.Range, "*")); err != nil {
		return fmt.Errorf("%q is not a range of versions such as ^1.2, ~1.2.3 or 1.2.3", t.Range)
	}

	likeOption := strings.HasPrefix(t.Ref, "-") || strings.HasPrefix(t.Ref, "+")
	hasSpecial := strings.ContainsAny(strings.TrimPrefix(t.Ref, "sha256:"), ` :*?[\^~`)
	if likeOption || hasSpecial || strings.ContainsFunc(t.Ref, isControl) {
		return fmt.Errorf("%q is not a branch, tag or commit", t.Ref)
	}
	return nil
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// ranges maps a range to its *semver.Constraints. A project repeats a few of
// them, and parsing one takes longer than reading the rest of its entry.
var ranges sync.Map

func parseRange(written string) (*semver.Constraints, error) {
	if known, ok := ranges.Load(written); ok {
		return known.(*semver.Constraints), nil
	}

	constraint, err := semver.NewConstraint(written)
	if err == nil {
		ranges.Store(strings.Clone(written), constraint)
	}
	return constraint, err
}

// Matcher returns a test for whether a version is in a range. The empty range
// matches everything. A skill with no version matches only the empty range.
func Matcher(versions string) func(version string) bool {
	if versions == "" {
		return func(string) bool { return true }
	}

	constraint, err := parseRange(versions)
	return func(version string) bool {
		parsed, parseErr := semver.StrictNewVersion(version)
		return err == nil && parseErr == nil && constraint.Check(parsed)
	}
}

// Prerelease reports whether version is one, like 2.0.0-rc.1.
func Prerelease(version string) bool {
	parsed, err := semver.StrictNewVersion(version)
	return err == nil && parsed.Prerelease() != ""
}
