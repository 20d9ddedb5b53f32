package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// everySource, as the OLD of a mirror, covers all that no other pair does.
const everySource = "*"

// A mirror is one OLD=NEW pair of SHELF_MIRROR. It changes where a source is
// read, and never what the source is called in the lock or by a policy.
type mirror struct {
	old      string // the start of a source's location, without a scheme
	registry string // host/namespace, or an absolute folder
}

// readMirrors parses SHELF_MIRROR. The longest OLD comes first.
func (s *Sources) readMirrors() ([]mirror, error) {
	var mirrors []mirror
	for pair := range strings.SplitSeq(os.Getenv("SHELF_MIRROR"), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}

		parsed, err := s.parseMirror(pair)
		if err != nil {
			return nil, fault.Usage("SHELF_MIRROR: %w", err).
				WithHint("write it like registry.example.com/acme=mirror.example.com/acme, or *=/srv/skills for every source")
		}
		mirrors = append(mirrors, parsed)
	}

	slices.SortStableFunc(mirrors, func(a, b mirror) int { return len(b.old) - len(a.old) })
	return mirrors, nil
}

func (s *Sources) parseMirror(pair string) (mirror, error) {
	old, typed, _ := strings.Cut(pair, "=")
	old, typed = strings.TrimSpace(old), strings.TrimSpace(typed)
	if old == "" || typed == "" {
		return mirror{}, fmt.Errorf("%q is not OLD=NEW", address.Clean(cmp.Or(old, typed)))
	}

	location, err := origin.Registry(typed)
	if err != nil {
		return mirror{}, err
	}
	if strings.HasPrefix(location, ".") { // it was typed in the working folder
		location, err = filepath.Abs(location)
	}
	return mirror{old: s.mirrorKey(old), registry: s.Address(location)}, err
}

// mirrorKey spells a location so that an OLD and a source can be compared.
func (s *Sources) mirrorKey(location string) string {
	location = filepath.ToSlash(s.Address(address.Clean(location)))
	if _, rest, hasScheme := strings.Cut(location, "://"); hasScheme {
		location = rest
	}

	location = strings.TrimSuffix(strings.TrimRight(location, "/"), ".git")
	host, path, nested := strings.Cut(location, "/")
	if !nested {
		return strings.ToLower(host)
	}
	return strings.ToLower(host) + "/" + path
}

// mirrorFor finds the mirror that covers a location, and the part of the location below its OLD.
func (s *Sources) mirrorFor(location string) (found *mirror, below string, err error) {
	mirrors, err := s.mirrors()
	if len(mirrors) == 0 {
		return nil, "", err
	}

	key := s.mirrorKey(location)
	for _, m := range mirrors {
		if m.old == everySource {
			return &m, "/" + key[strings.LastIndexByte(key, '/')+1:], nil
		}
		if rest, ok := strings.CutPrefix(key+"/", m.old+"/"); ok {
			return &m, strings.TrimSuffix("/"+rest, "/"), nil
		}
	}
	return nil, "", nil
}

// ReadFrom is the repository that is read for an OCI source: its mirror's, or else its own.
func (s *Sources) ReadFrom(source origin.Source) (origin.Source, error) {
	m, below, err := s.mirrorFor(source.Location)
	if m != nil {
		source.Location = m.registry + below
	}
	return source, err
}

// MirrorOf is the registry that is read in place of a namespace, or "" if there is none.
func (s *Sources) MirrorOf(namespace string) string {
	member := origin.InRegistry(namespace, "any")
	from, _ := s.ReadFrom(member) // the read itself reports a bad mirror
	if from == member {
		return ""
	}
	return from.Namespace()
}

// MirrorLags reports whether a source is read from a mirror that has yet to get a
// locked version. An update must not go back to the older ones that it has.
func (s *Sources) MirrorLags(ctx context.Context, source origin.Source, locked string) bool {
	if !source.Traits().Registry || s.MirrorOf(source.Namespace()) == "" {
		return false
	}

	versions, err := s.tags(ctx, source)
	return err == nil && !slices.ContainsFunc(versions, func(v registry.Version) bool { return v.Version == locked })
}

// OutOfReach reports whether reading an OCI source needs the network, and there is none.
func (s *Sources) OutOfReach(source origin.Source) bool {
	from, _ := s.ReadFrom(source) // the read itself reports a bad mirror
	return s.Offline && from.Host() != ""
}

// download gets a pinned version from its mirror, or from its source if it has
// none. A mirror that lacks it is an error: the source is never tried behind it.
func (s *Sources) download(ctx context.Context, source origin.Source, pin origin.Pin, name string) (*skill.Bundle, error) {
	m, _, err := s.mirrorFor(source.Location)
	if err != nil {
		return nil, err
	}

	travelsWithProject := source.Traits().OnDisk && !strings.HasPrefix(source.Location, "../") && strings.HasPrefix(source.Location, ".")
	if m == nil || travelsWithProject {
		return s.readerFor(source).fetch(ctx, source, pin, name)
	}

	var bundle *skill.Bundle
	if source.Traits().Registry {
		bundle, err = s.readerFor(source).fetch(ctx, source, pin, name)
	} else {
		bundle, err = s.pullByHash(ctx, origin.InRegistry(m.registry, name), pin.Hash, name)
	}

	if errors.Is(err, registry.ErrNotFound) {
		return nil, fault.New(fault.NotFound, "the mirror in SHELF_MIRROR lacks the locked version of %s: %w", source, err).
			WithHint("where the source can be reached, run: shelf publish --from-lock --registry %s", m.registry)
	}
	if err == nil && bundle.Hash() != pin.Hash {
		return nil, fault.New(fault.HashMismatch, "the mirror %s holds other content for %s than was locked", m.registry, source).
			WithHint("check who can write to the mirror, or unset SHELF_MIRROR")
	}
	return bundle, err
}

// pullByHash reads a mirror's copy of a skill that came from no registry.
func (s *Sources) pullByHash(ctx context.Context, copied origin.Source, hash, name string) (*skill.Bundle, error) {
	repository, err := s.openRepository(copied)
	if err != nil {
		return nil, err
	}

	release, err := repository.Release(ctx, registry.ContentTag(hash))
	if err != nil {
		return nil, err
	}
	return repository.Pull(ctx, release.Layer, name)
}
