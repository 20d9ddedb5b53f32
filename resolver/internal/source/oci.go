package source

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver/internal/origin"
	"github.com/shelf-skills/shelf/skill"
)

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

// Repository opens an OCI source.
func (s *Sources) Repository(source origin.Source) (*registry.Repository, error) {
	if err := s.NeedNetwork(source); err != nil && source.Host() != "" {
		return nil, err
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
		s.noteYanks(source, versions)
		return versions, err
	})
}

func (s *Sources) repositoryOffers(ctx context.Context, source origin.Source) ([]string, error) {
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

func (s *Sources) repositoryRelease(ctx context.Context, source origin.Source, ref, version string) (*Release, error) {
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
		Folder: claim.Name, Requires: claim.Requires, Claim: claim,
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

func (s *Sources) pull(ctx context.Context, source origin.Source, layer, name string) (*skill.Bundle, error) {
	repository, err := s.Repository(source)
	if err != nil {
		return nil, err
	}
	return repository.Pull(ctx, layer, name)
}
