package registry

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/shelf-skills/shelf/index"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

// From the Agent Skills OCI artifacts draft.
const (
	artifactType   = "application/vnd.agentskills.skill.v1"
	configType     = "application/vnd.agentskills.skill.config.v1+json"
	layerType      = "application/vnd.agentskills.skill.content.v1.tar+gzip"
	collectionType = "application/vnd.agentskills.collection.v1"
	nameAnnotation = "io.agentskills.skill.name"
)

// configFormat is raised only for a change that an older shelf would misread.
// A skill is written in skillFormat, which every shelf reads; only a set needs more.
const (
	skillFormat  = 1
	configFormat = 2
)

// config is the draft's config with shelf's own section, or an image config.
type config struct {
	SchemaVersion string   `json:"schemaVersion"`
	Name          string   `json:"name"`
	Version       string   `json:"version,omitempty"`
	Description   string   `json:"description,omitempty"`
	License       string   `json:"license,omitempty"`
	Compatibility string   `json:"compatibility,omitempty"`
	AllowedTools  []string `json:"allowedTools,omitempty"`
	Metadata      struct {
		Requires string `json:"shelf.requires"`
	} `json:"metadata,omitzero"`
	Image struct {
		Labels map[string]string
	} `json:"config,omitzero"`
	Shelf *shelfConfig `json:"shelf,omitempty"`
}

type shelfConfig struct {
	Format      int          `json:"format"`
	Hash        string       `json:"hash"`
	Frontmatter string       `json:"frontmatter"`
	Requires    []string     `json:"requires,omitempty"`
	Tokens      configTokens `json:"tokens"`
	Set         bool         `json:"set,omitempty"`
}

// configTokens keeps the stored format apart from index.Tokens.
type configTokens struct {
	Index     int `json:"index"`
	Body      int `json:"body"`
	Resources int `json:"resources"`
}

// parseConfig is strict with shelf's section, and takes what it can of another tool's config.
func parseConfig(data []byte, where string) (*config, error) {
	var parsed config
	err := json.Unmarshal(data, &parsed) // it reads on past a value of the wrong type
	switch own := parsed.Shelf; {
	case own == nil:
		return &parsed, nil
	case own.Format > configFormat:
		return nil, fault.New(fault.NewerFormat, "%s is in shelf's artifact format %d, and this shelf reads up to format %d", where, own.Format, configFormat).
			WithHint("upgrade shelf")
	case err != nil || own.Format < 1 || own.Hash == "" || !skill.SafeName(parsed.Name):
		return nil, fault.New(fault.BadArtifact, "%s has a damaged config", where).WithHint("ask its publisher for a new version")
	}
	return &parsed, nil
}

func (c *config) requirements() []string {
	if c.Shelf != nil {
		return c.Shelf.Requires
	}
	return slices.DeleteFunc(strings.Split(c.Metadata.Requires, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

type artifact struct{ layer, config, manifest blob }

// newArtifact depends on nothing but its arguments: no time, local path or user is recorded.
func newArtifact(bundle *skill.Bundle, version string, provenance Provenance) (*artifact, error) {
	archive, err := bundle.Pack(bundle.Folder)
	if err != nil {
		return nil, err
	}

	tokens := index.Measure(bundle)
	settings := config{
		SchemaVersion: "1",
		Name:          bundle.Folder,
		Version:       version,
		Description:   bundle.Description,
		License:       bundle.Fields.Get("license").Text,
		Compatibility: bundle.Fields.Get("compatibility").Text,
		AllowedTools:  bundle.AllowedTools,
		Shelf: &shelfConfig{
			Format:      skillFormat,
			Hash:        bundle.Hash(),
			Frontmatter: bundle.Frontmatter,
			Tokens:      configTokens{Index: tokens.Index, Body: tokens.Body, Resources: tokens.Resources},
		},
	}

	if bundle.IsSet() {
		settings.Shelf.Format, settings.Shelf.Set = configFormat, true
	}

	for _, requirement := range bundle.Requires {
		settings.Shelf.Requires = append(settings.Shelf.Requires, requirement.String())
	}

	data, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}

	built := &artifact{layer: newBlob(layerType, archive), config: newBlob(configType, data)}

	// oras pull saves only a layer that has a title.
	built.layer.Annotations = map[string]string{ocispec.AnnotationTitle: bundle.Folder + ".tar.gz"}
	notes := map[string]string{
		nameAnnotation:                       bundle.Folder,
		"io.agentskills.skill.compatibility": settings.Compatibility,
		ocispec.AnnotationTitle:              bundle.Folder,
		ocispec.AnnotationVersion:            version,
		ocispec.AnnotationDescription:        bundle.Description,
		ocispec.AnnotationLicenses:           settings.License,
	}

	maps.Copy(notes, provenance.annotations())
	maps.DeleteFunc(notes, func(_, value string) bool { return value == "" })
	if data, err = json.Marshal(ocispec.Manifest{
		Versioned:    specs.Versioned{SchemaVersion: 2},
		MediaType:    ocispec.MediaTypeImageManifest,
		ArtifactType: artifactType,
		Config:       built.config.Descriptor,
		Layers:       []ocispec.Descriptor{built.layer.Descriptor},
		Annotations:  notes,
	}); err != nil {
		return nil, err
	}

	built.manifest = newBlob(ocispec.MediaTypeImageManifest, data)
	built.manifest.ArtifactType = artifactType
	return built, nil
}
