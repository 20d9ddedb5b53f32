package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// A Release is what a publisher says of one version. Only its digests are
// verified: check the rest against what [Repository.Pull] returns. An artifact
// that another tool wrote has no Hash, Frontmatter or Tokens.
type Release struct {
	Name        string // safe as a folder's name, and the one that the skill installs under
	Version     string // empty if there is none
	Description string
	Frontmatter string
	Hash        string
	Requires    []skill.Requirement
	Tokens      index.Tokens
	Provenance  Provenance
	Manifest    string // the digest of the manifest or index that was asked for
	Layer       string // the digest of the skill's archive
	Set         bool   // it is a set of skills
}

const (
	toolHivePrefix = "dev.toolhive.skills."
	redHatPrefix   = "io.skillimage."
	dockerConfig   = "application/vnd.docker.container.image.v1+json"
)

// document is an image manifest or an image index.
type document struct {
	ocispec.Manifest
	Manifests []ocispec.Descriptor `json:"manifests"`
}

// Release reads a version's manifest and config, and not its archive.
func (r *Repository) Release(ctx context.Context, tagOrDigest string) (*Release, error) {
	top, id, err := r.document(ctx, tagOrDigest)
	if err != nil {
		return nil, err
	}

	where, manifest := formatReference(r.location, tagOrDigest), top
	if top.ArtifactType == collectionType {
		return nil, notSkill(where, "it is a collection of skills")
	}
	if slices.Contains([]string{entryType, yankType, deprecationType, evaluationType}, top.kind()) {
		return nil, notSkill(where, "it is a catalog entry or the record of a yank, a deprecation or an evaluation")
	}

	if len(top.Manifests) > 0 { // ToolHive lists the same skill once for each platform
		if manifest, _, err = r.document(ctx, top.Manifests[0].Digest.String()); err != nil {
			return nil, err
		}
	}

	config, err := r.config(ctx, manifest.Config, where)
	if err != nil {
		return nil, err
	}

	notes := annotations{manifest.Annotations, top.Annotations, config.Image.Labels}
	layer, err := skillLayer(manifest.Manifest, notes, where)
	if err != nil {
		return nil, err
	}

	release := &Release{
		Name:        cmp.Or(config.Name, notes.get(nameAnnotation, toolHivePrefix+"name")),
		Description: cmp.Or(config.Description, notes.get(toolHivePrefix+"description", ocispec.AnnotationDescription)),
		Provenance:  readProvenance(notes),
		Manifest:    id.String(),
		Layer:       layer.String(),
	}

	if !skill.SafeName(release.Name) {
		release.Name = filepath.Base(r.location)
	}

	declared := cmp.Or(config.Version, notes.get(toolHivePrefix+"version", ocispec.AnnotationVersion))
	if version := versionOf(tagOrDigest); version != nil {
		release.Version = version.String()
	} else if version, err := semver.NewVersion(declared); err == nil {
		release.Version = version.String()
	}

	if own := config.Shelf; own != nil {
		release.Frontmatter, release.Hash = own.Frontmatter, own.Hash
		release.Set = own.Set
		release.Tokens = index.Tokens{Index: own.Tokens.Index, Body: own.Tokens.Body, Resources: own.Tokens.Resources}
	}

	lines := config.requirements()
	if listed := notes.get(toolHivePrefix + "requires"); listed != "" {
		var references []string
		if err := json.Unmarshal([]byte(listed), &references); err != nil {
			return nil, fault.New(fault.BadArtifact, "%s has an unreadable list of requirements: %w", where, err)
		}
		lines = append(lines, references...)
	}

	for _, line := range lines {
		requirement, err := skill.ParseRequirement(line)
		if err != nil {
			return nil, fault.New(fault.BadArtifact, "%s: %w", where, err)
		}
		release.Requires = append(release.Requires, requirement)
	}
	return release, nil
}

func (r *Repository) document(ctx context.Context, tagOrDigest string) (*document, digest.Digest, error) {
	byDigest := validDigest(tagOrDigest)
	if !byDigest && !validTag(tagOrDigest) {
		return nil, "", badReference(formatReference(r.location, tagOrDigest), "it ends in neither a tag nor a SHA-256 digest")
	}

	data, id, err := r.store.manifest(ctx, tagOrDigest)
	if err != nil {
		return nil, "", err
	}
	if byDigest {
		id = digest.Digest(tagOrDigest)
	}
	if err := r.verify(data, id); err != nil {
		return nil, "", err
	}

	var parsed document
	if err := json.Unmarshal(data, &parsed); err != nil {
		return nil, "", notSkill(formatReference(r.location, tagOrDigest), "its manifest is not readable JSON")
	}
	return &parsed, id, nil
}

func (r *Repository) config(ctx context.Context, described ocispec.Descriptor, where string) (*config, error) {
	if described.Size <= int64(len("{}")) {
		return &config{}, nil
	}

	data, err := r.blob(ctx, described.Digest, maxMetadataSize)
	if err != nil {
		return nil, err
	}
	return parseConfig(data, where)
}

// annotations are searched in order.
type annotations []map[string]string

func (a annotations) get(keys ...string) string {
	for _, key := range keys {
		for _, set := range a {
			if set[key] != "" {
				return set[key]
			}
		}
	}
	return ""
}

func (a annotations) identifySkill() bool {
	for _, set := range a {
		for key := range set {
			if strings.HasPrefix(key, toolHivePrefix) || strings.HasPrefix(key, redHatPrefix) || key == nameAnnotation {
				return true
			}
		}
	}
	return false
}

// skillLayer picks the archive. Writers disagree on its media type, so any lone
// layer will do, unless it is a container image's.
func skillLayer(manifest ocispec.Manifest, notes annotations, where string) (digest.Digest, error) {
	layers := manifest.Layers
	skillIndex := slices.IndexFunc(layers, func(layer ocispec.Descriptor) bool { return layer.MediaType == layerType })
	hasImageConfig := manifest.Config.MediaType == ocispec.MediaTypeImageConfig || manifest.Config.MediaType == dockerConfig
	isImage := hasImageConfig && manifest.ArtifactType == "" && !notes.identifySkill()
	if skillIndex >= 0 {
		layers = layers[skillIndex : skillIndex+1]
	} else if isImage {
		return "", notSkill(where, "it is a container image")
	}

	if len(layers) != 1 || !validDigest(layers[0].Digest.String()) {
		return "", notSkill(where, "it does not hold exactly one archive")
	}
	return layers[0].Digest, nil
}

func notSkill(where, why string) error {
	return fault.New(fault.NotASkill, "%s is not a skill: %s", where, why).WithHint("check the address and the tag")
}
