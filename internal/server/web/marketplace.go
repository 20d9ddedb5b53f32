package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/internal/server/pack"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/resolver"
	"github.com/shelf-skills/shelf/skill"
)

const (
	// pluginFolder is in the address of all that Claude Code fetches. No repository
	// has a segment that starts with a dot.
	pluginFolder = "/.claude-plugin/"

	marketplaceFile = "marketplace.json"
)

// A marketplace offers the skills of a namespace, or of the whole registry, to Claude Code.
type marketplace struct {
	discovery
	host string
}

type marketplaceDocument struct {
	Name    string           `json:"name"`
	Owner   marketplaceOwner `json:"owner"`
	Plugins []plugin         `json:"plugins"`
}

type marketplaceOwner struct {
	Name string `json:"name"`
}

type plugin struct {
	Name         string       `json:"name"`
	Description  string       `json:"description"`
	Version      string       `json:"version"`
	Homepage     string       `json:"homepage"`
	Source       pluginSource `json:"source"`
	Dependencies []string     `json:"dependencies,omitempty"`
}

type pluginSource struct {
	Kind string `json:"source"`
	URL  string `json:"url"`
}

func (s *site) marketplaceOf(r *http.Request, namespace string) marketplace {
	prefix := strings.TrimLeft(path.Join("/", namespace)+"/", "/")
	return marketplace{discovery{lib: s.lib, prefix: prefix, readable: s.canRead(r)}, r.Host}
}

// serveMarketplace serves [/NAMESPACE]/.claude-plugin/marketplace.json and the zips that it lists.
func (s *site) serveMarketplace(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this address can only be read", http.StatusMethodNotAllowed)
		return
	}

	namespace, name, _ := strings.Cut(r.URL.Path, pluginFolder)
	market := s.marketplaceOf(r, namespace)

	var data []byte
	var err error
	if name == marketplaceFile {
		w.Header().Set("Content-Type", "application/json")
		data, err = json.Marshal(market.document(r.Context()))
	} else {
		w.Header().Set("Content-Type", "application/zip")
		data, err = market.zip(r.Context(), name)
	}

	switch {
	case errors.Is(err, registry.ErrNotFound):
		http.NotFound(w, r)
	case err != nil:
		slog.ErrorContext(r.Context(), "cannot serve the marketplace", "path", r.URL.Path, "error", err)
		http.Error(w, "the registry could not be read; try again later", http.StatusBadGateway)
	default:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

// name differs for each host and namespace, since a user can have one marketplace of a name.
func (m marketplace) name() string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	return strings.Join(strings.FieldsFunc(strings.ToLower(m.host+"/"+m.prefix), isSeparator), "-")
}

// address is always HTTPS, whatever a proxy says: Claude Code fetches a zip in no other way.
func (m marketplace) address(target string) string {
	return (&url.URL{Scheme: "https", Host: m.host, Path: target}).String()
}

func (m marketplace) fileAddress(name string) string {
	return m.address(path.Join("/", m.prefix, pluginFolder, name))
}

func (m marketplace) document(ctx context.Context) marketplaceDocument {
	listed := slices.DeleteFunc(m.unambiguous(), func(s catalog.Summary) bool { return s.Yanked })
	offered := map[string]catalog.Summary{}
	for _, summary := range listed {
		offered[summary.Repository] = summary
	}

	document := marketplaceDocument{Name: m.name(), Owner: marketplaceOwner{m.host}, Plugins: []plugin{}}
	for _, summary := range listed {
		requirements, err := m.requirements(ctx, summary)
		if err != nil { // one broken set must not take the marketplace down
			slog.WarnContext(ctx, "a set is left out of the marketplace", "repository", summary.Repository, "error", err)
			continue
		}

		document.Plugins = append(document.Plugins, m.plugin(summary, requirements, offered))
	}
	return document
}

// requirements lists what a skill needs, or a set's members.
func (m marketplace) requirements(ctx context.Context, summary catalog.Summary) ([]skill.Requirement, error) {
	if !summary.Set {
		return summary.Requires, nil
	}

	set, err := m.lib.Bundle(ctx, summary.Repository, summary.Version)
	if err != nil {
		return nil, err
	}
	return resolver.MembersOf(set, summary.Repository)
}

// plugin describes a skill or a set. offered has the marketplace's skills, by repository.
func (m marketplace) plugin(summary catalog.Summary, requirements []skill.Requirement, offered map[string]catalog.Summary) plugin {
	archive := strings.TrimPrefix(summary.Repository, m.prefix) + "/" + summary.Version + ".zip"
	entry := plugin{
		Name:     path.Base(summary.Repository),
		Version:  summary.Version,
		Homepage: m.address("/skills/" + summary.Repository),
		Source:   pluginSource{Kind: "archive", URL: m.fileAddress(archive)},
	}

	var missing []string
	for _, required := range requirements {
		if needed, ok := m.meeting(summary.Repository, required, offered); ok {
			entry.Dependencies = append(entry.Dependencies, path.Base(needed.Repository))
		} else {
			missing = append(missing, required.String())
		}
	}

	// Warnings come first, since a list of plugins cuts descriptions short.
	description := summary.Description
	if summary.Name != entry.Name {
		description = summary.Name + ": " + description
	}
	if summary.Set {
		description += " (A set: this installs only its skills from this registry, and none of its rules.)"
	}
	if len(missing) > 0 {
		description = "(Needs " + strings.Join(missing, ", ") + ", which this does not install.) " + description
	}
	if deprecation := summary.Deprecation.String(); deprecation != "" {
		description = "(This is " + deprecation + ") " + description
	}

	entry.Description = text.Line(description)
	return entry
}

// meeting finds the offered skill that meets a requirement. A marketplace has
// one version of each skill, so a requirement for an older one is not met.
func (m marketplace) meeting(from string, required skill.Requirement, offered map[string]catalog.Summary) (catalog.Summary, bool) {
	repository, versions := path.Join(path.Dir(from), registry.RepositoryName(required.Name)), required.Range
	if required.Reference != "" {
		reference, err := registry.ParseReference(required.Reference)
		local, isLocal := strings.CutPrefix(reference.Repository, m.host+"/")
		if err != nil || !isLocal || reference.Tag != "" || reference.Digest != "" {
			return catalog.Summary{}, false
		}
		repository, versions = local, reference.Range
	}

	needed, ok := offered[repository]
	if !ok || versions == "" {
		return needed, ok
	}

	constraint, rangeErr := semver.NewConstraint(versions)
	version, versionErr := semver.NewVersion(needed.Version)
	return needed, rangeErr == nil && versionErr == nil && constraint.Check(version)
}

// zip packs REPOSITORY/VERSION.zip. A yanked version is refused, because
// Claude Code installs from its own copy of the list, which may be old.
func (m marketplace) zip(ctx context.Context, name string) ([]byte, error) {
	version, isZip := strings.CutSuffix(path.Base(name), ".zip")
	repository := m.prefix + path.Dir(name)
	if !isZip || !m.readable(repository) {
		return nil, registry.ErrNotFound
	}

	versions, err := m.lib.Skill(ctx, repository)
	if err != nil {
		return nil, err
	}

	usable := func(v registry.Version) bool { return v.Version == version && !v.Yanked }
	if !slices.ContainsFunc(versions, usable) {
		return nil, registry.ErrNotFound
	}

	bundle, err := m.lib.Bundle(ctx, repository, version)
	if err != nil {
		return nil, err
	}
	return pack.Plugin(path.Base(repository), bundle)
}
