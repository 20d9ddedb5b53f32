package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

// ociKind is a repository in an OCI registry, or in a folder registry.
var ociKind = kind{
	Traits: origin.Traits{
		Kind:             origin.OCI,
		Explicit:         func(spelled string) bool { return strings.HasPrefix(spelled, "oci://") },
		Implicit:         looksLikeOCI,
		Parse:            parseOCI,
		Check:            checkOCI,
		Registry:         true,
		Refs:             true,
		ReadLocation:     readOCILocation,
		MissingPin:       missingDigests,
		CredentialAdvice: loginAdvice,
	},
	canonical: (*Sources).canonicalOCI,
	newReader: func(s *Sources) reader { return registryReader{s} },
}

// looksLikeOCI accepts a bare name, and host/repository without a scheme or .git.
func looksLikeOCI(spelled string) bool {
	if looksLikeURL(spelled) {
		return false
	}

	first, _, hasSlash := strings.Cut(spelled, "/")
	if !hasSlash {
		return true
	}

	withoutRef, _, _ := strings.Cut(spelled, "#")
	namesRegistry := origin.IsHost(first) || first == origin.Personal
	return namesRegistry && !strings.HasSuffix(withoutRef, ".git")
}

func parseOCI(spelled string) (origin.Typed, error) {
	if strings.Contains(spelled, "/") {
		return origin.ParseOCI(spelled)
	}

	name, versions, _ := strings.Cut(spelled, "@")
	if !skill.SafeName(name) || origin.IsArchive(name) {
		return origin.Typed{}, fmt.Errorf("%q is not a skill's name, and a folder or an archive starts with ./", spelled)
	}
	return origin.Typed{Source: origin.Source{Kind: origin.OCI}, Track: origin.Track{Range: versions}, Name: name}, nil
}

func checkOCI(source origin.Source) error {
	if err := origin.RefuseCredential(source.Location); err != nil {
		return err
	}

	host := source.Host()
	badHost := host != "" && !origin.IsHost(host)
	if badHost || !strings.Contains(source.Location, "/") {
		return fmt.Errorf("%q is not a repository such as registry.example.com/team/name", source.Location)
	}
	return nil
}

func readOCILocation(written string) string {
	if origin.IsPath(written) {
		return origin.CleanPath(written)
	}
	return written
}

func missingDigests(pin origin.Pin) string {
	if pin.Manifest == "" || pin.Layer == "" {
		return "manifest and layer digests"
	}
	return ""
}

func loginAdvice(source origin.Source) string {
	return "log in with: shelf login " + text.ShellWord(source.Host())
}

func (s *Sources) canonicalOCI(source origin.Source) origin.Source {
	source.Location = s.Address(source.Location)
	return source
}

// Address is what the registry client calls a registry or a repository.
func (s *Sources) Address(location string) string {
	if rest, ok := strings.CutPrefix(location+"/", origin.Personal+"/"); ok {
		return filepath.Join(s.Dirs.Registry(), rest)
	}
	if origin.IsPath(location) {
		return s.Abs(location)
	}
	return location
}

// Repository opens an OCI source for reading, at its mirror if it has one.
func (s *Sources) Repository(source origin.Source) (*registry.Repository, error) {
	from, err := s.ReadFrom(source)
	if err != nil {
		return nil, err
	}
	return s.openRepository(from)
}

func (s *Sources) openRepository(source origin.Source) (*registry.Repository, error) {
	if source.Host() != "" {
		if err := s.NeedNetwork(source); err != nil {
			return nil, err
		}
	}
	return s.Client.Repository(s.Address(source.Location))
}

func (s *Sources) tags(ctx context.Context, source origin.Source) ([]registry.Version, error) {
	return s.versions.get(source, func() ([]registry.Version, error) {
		repository, err := s.Repository(source)
		if err != nil {
			return nil, err
		}

		versions, err := repository.Versions(ctx)
		if err == nil {
			s.noteYanks(source, versions)
		}
		return versions, err
	})
}

// A registryReader reads skills from their repositories in a registry.
type registryReader struct{ *Sources }

func (s registryReader) offers(ctx context.Context, source origin.Source, track origin.Track) ([]string, error) {
	if track.Ref != "" {
		return s.onlyOffer(ctx, source, track)
	}

	tags, err := s.tags(ctx, source)
	var versions []string
	for _, tag := range tags {
		if !tag.Yanked {
			versions = append(versions, tag.Version)
		}
	}

	if err == nil && len(tags) == 0 { // some tools tag only "latest"
		versions, err = s.Offers(ctx, source, origin.Track{Ref: latest})
	}
	if errors.Is(err, registry.ErrNotFound) {
		return nil, nil
	}
	return versions, err
}

const latest = "latest"

func (s registryReader) release(ctx context.Context, source origin.Source, track origin.Track, version string) (*Release, error) {
	ref := track.Ref
	if ref == "" {
		tags, err := s.tags(ctx, source)
		if err != nil {
			return nil, err
		}

		for _, tag := range tags {
			if tag.Version == version {
				ref = tag.Tag
			}
		}
	}

	repository, err := s.Repository(source)
	if err != nil {
		return nil, err
	}

	claim, err := repository.Release(ctx, cmp.Or(ref, latest))
	if err != nil {
		return nil, err
	}

	release := &Release{
		Pin:    origin.Pin{Version: claim.Version, Manifest: claim.Manifest, Layer: claim.Layer, Hash: claim.Hash},
		Folder: claim.Name, Set: claim.Set, Requires: claim.Requires, Claim: claim,
	}

	if claim.Hash != "" {
		return release, nil
	}

	// Another tool wrote it, so only the archive can tell its hash and requirements.
	bundle, err := repository.Pull(ctx, claim.Layer, claim.Name)
	if err != nil {
		return nil, err
	}

	release.Hash, release.Folder = bundle.Hash(), bundle.Folder
	release.Requires = append(bundle.Requires, claim.Requires...)
	return release, s.Cache.Put(release.Hash, bundle)
}

func (s registryReader) fetch(ctx context.Context, source origin.Source, pin origin.Pin, name string) (*skill.Bundle, error) {
	repository, err := s.Repository(source)
	if err != nil {
		return nil, err
	}
	return repository.Pull(ctx, pin.Layer, name)
}

func (registryReader) sibling(_ context.Context, source origin.Source, _ origin.Track, name string) (origin.Source, bool, error) {
	return origin.InRegistry(source.Namespace(), name), true, nil
}
