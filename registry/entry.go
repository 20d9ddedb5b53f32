package registry

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/skill"
)

const (
	entryName       = "shelf.name"
	indexTokens     = "shelf.tokens.index"
	bodyTokens      = "shelf.tokens.body"
	resourcesTokens = "shelf.tokens.resources"
)

func (r *Repository) inFolder() bool {
	_, ok := r.store.(folderStore)
	return ok
}

// catalog returns the catalog repository of r's namespace. A folder registry can be
// listed directly, so it needs one only for clients that reach it through a server.
func (r *Repository) catalog() *Repository {
	remote, ok := r.store.(remoteStore)
	if !ok {
		return folderRepository(filepath.Join(filepath.Dir(r.location), CatalogRepository))
	}

	remote.path = path.Join(path.Dir(remote.path), CatalogRepository)
	return &Repository{location: remote.host + "/" + remote.path, store: remote}
}

func (entry CatalogEntry) note() (blob, error) {
	if entry.Name == "" {
		return newNote(entryType, map[string]string{yankedAnnotation: "true"})
	}

	return newNote(entryType, entry.fields())
}

func (entry CatalogEntry) fields() map[string]string {
	fields := map[string]string{
		entryName:                     entry.Name,
		ocispec.AnnotationVersion:     entry.Version,
		ocispec.AnnotationDescription: entry.Description,
		indexTokens:                   strconv.Itoa(entry.Tokens.Index),
		bodyTokens:                    strconv.Itoa(entry.Tokens.Body),
		resourcesTokens:               strconv.Itoa(entry.Tokens.Resources),
	}
	if entry.Set {
		fields[setAnnotation] = "true"
	}

	entry.Evaluation.addTo(fields)
	return entry.Deprecation.addTo(fields)
}

func parseEntry(fields map[string]string, location string) (CatalogEntry, bool) {
	if fields[yankedAnnotation] == "true" {
		return CatalogEntry{}, true
	}

	count := func(key string) int {
		n, _ := strconv.Atoi(fields[key]) // zero is unknown
		return max(n, 0)
	}

	entry := CatalogEntry{
		Name: fields[entryName], Repository: location,
		Version: fields[ocispec.AnnotationVersion], Description: fields[ocispec.AnnotationDescription],
		Deprecation: parseDeprecation(fields),
		Evaluation:  parseEvaluation(fields),
		Tokens:      index.Tokens{Index: count(indexTokens), Body: count(bodyTokens), Resources: count(resourcesTokens)},
		Set:         fields[setAnnotation] == "true",
	}
	return entry, skill.SafeName(entry.Name) && versionOf(entry.Version) != nil
}

// catalogVersion is the one that a catalog describes. It is zero if every version is yanked.
func (r *Repository) catalogVersion(ctx context.Context) (Version, error) {
	versions, err := r.Versions(ctx)
	if err != nil || len(versions) == 0 {
		return Version{Tag: "latest"}, err // some tools tag nothing else
	}

	versions = slices.DeleteFunc(versions, func(v Version) bool { return v.Yanked })
	if len(versions) == 0 {
		return Version{}, nil
	}

	stable := slices.IndexFunc(versions, Version.stable)
	return versions[max(stable, 0)], nil
}

func (r *Repository) entryAt(ctx context.Context, version Version) (CatalogEntry, error) {
	if version.Tag == "" {
		return CatalogEntry{}, nil
	}

	release, err := r.Release(ctx, version.Tag)
	if err != nil {
		return CatalogEntry{}, err
	}
	return r.entryOf(ctx, release, version)
}

func (r *Repository) entryOf(ctx context.Context, release *Release, version Version) (CatalogEntry, error) {
	evaluation, err := r.Evaluation(ctx, version, release.Hash)
	if err != nil {
		return CatalogEntry{}, err
	}

	return CatalogEntry{
		Name:        release.Name,
		Repository:  r.location,
		Version:     release.Version,
		Description: release.Description,
		Tokens:      release.Tokens,
		Deprecation: version.Deprecation,
		Set:         release.Set,
		Evaluation:  evaluation,
	}, nil
}

// updateCatalog makes the catalog's entry match the repository. Registries have no
// conditional write, so it lists the versions again after writing. With several
// writers, the last one therefore leaves the right entry. known, if not nil, is a
// release that need not be read again.
func (r *Repository) updateCatalog(ctx context.Context, known *Release) error {
	catalog := r.catalog()
	if r.inFolder() && !fsx.Exists(catalog.location) {
		return nil
	}

	var written Version
	for round := range maxRaces {
		version, err := r.catalogVersion(ctx)
		if err != nil || (round > 0 && version == written) {
			return err
		}

		var entry CatalogEntry
		if known != nil && known.Version == version.Tag {
			entry, err = r.entryOf(ctx, known, version)
		} else {
			entry, err = r.entryAt(ctx, version)
		}
		if err != nil {
			return err
		}

		note, err := entry.note()
		if err != nil {
			return err
		}
		if err := r.setEntry(ctx, note); err != nil {
			return err
		}

		written = version
	}

	return errors.New("its versions keep changing")
}

// setNote writes only what differs, so that repeating a command changes nothing.
func (r *Repository) setNote(ctx context.Context, note blob, tag string) error {
	_, err := r.replaceNote(ctx, note, tag)
	return err
}

// replaceNote is setNote, and reports whether the tag named something else before.
func (r *Repository) replaceNote(ctx context.Context, note blob, tag string) (bool, error) {
	if !validTag(tag) {
		return false, fault.New(fault.Limit, "%s is longer than the 128 characters of a tag", tag)
	}

	former, same := r.tagged(ctx, tag, note)
	if same {
		return false, nil
	}
	return former != "", r.putNote(ctx, note, tag)
}

func (r *Repository) putNote(ctx context.Context, note blob, tag string) error {
	// All notes share one blob, which a registry can miss while another writer uploads it.
	for wait := 25 * time.Millisecond; ; wait *= 2 {
		err := r.store.putNote(ctx, note, tag)
		if err == nil || !fault.Is(err, fault.Refused) || wait > 100*time.Millisecond {
			return err
		}
		time.Sleep(wait)
	}
}

func (r *Repository) catalogWarning(err error) string {
	return fmt.Sprintf("%s could not be updated, so searches may be out of date: %v; check that it exists and that you may write to it, then run this again", r.catalog().location, err)
}
