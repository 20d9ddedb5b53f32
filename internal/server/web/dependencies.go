package web

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/shelf-skills/shelf/internal/server/catalog"
	"github.com/shelf-skills/shelf/registry"
	"github.com/shelf-skills/shelf/skill"
)

// A dependency is all that a skill requires of one other, and what that comes to.
type dependency struct {
	Written     []string         // the requirements, as in the frontmatter
	URL         string           // empty if it has no page here that the viewer may read
	Version     registry.Version // the one that would be installed
	Deprecation registry.Deprecation
	Note        string // why there is no Version

	wanted []registry.Reference // empty if it is on another host
}

// host is the server's name, as the page's install command spells it.
func (p *skillPage) host() string {
	host, _, _ := strings.Cut(p.Reference, "/")
	return host
}

// dependencies lists what the page's version requires.
func (s *site) dependencies(ctx context.Context, page *skillPage, release *registry.Release, canRead func(string) bool) []*dependency {
	var found []*dependency
	byRepository := map[string]*dependency{}
	seen := map[skill.Requirement]bool{}

	// Another tool may have left the requirements out of the manifest.
	for _, requirement := range slices.Concat(release.Requires, page.Bundle.Requires) {
		if seen[requirement] {
			continue
		}
		seen[requirement] = true

		wanted, here := s.lib.Locate(page.host(), page.Repository, requirement)
		if !here {
			found = append(found, &dependency{Written: []string{requirement.String()}, Note: "on another host"})
			continue
		}

		needed := byRepository[wanted.Repository]
		if needed == nil {
			needed = &dependency{}
			byRepository[wanted.Repository] = needed
			found = append(found, needed)
		}

		needed.Written = append(needed.Written, requirement.String())
		needed.wanted = append(needed.wanted, wanted)
	}

	for repository, needed := range byRepository {
		summary, known := s.lib.Summary(repository)
		if !known || !canRead(repository) {
			needed.Note = "not among the skills that you can read"
			continue
		}
		s.chooseVersion(ctx, needed, summary)
	}
	return found
}

// chooseVersion links a dependency to its version, or else to the list of versions.
func (s *site) chooseVersion(ctx context.Context, needed *dependency, summary catalog.Summary) {
	needed.Deprecation = summary.Deprecation
	needed.URL = skillURL(summary.Repository + viewSeparator + "versions")

	version, err := s.lib.Choose(ctx, summary.Repository, needed.wanted)
	switch {
	case err != nil && !errors.Is(err, registry.ErrNotFound):
		slog.WarnContext(ctx, "versions not read", "repository", summary.Repository, "error", err)
		needed.Note = "its versions could not be read"
	case version.Version == "":
		needed.Note = "no version fits"
	default:
		needed.Version = version
		needed.URL = skillURL(summary.Repository) + "?version=" + url.QueryEscape(version.Version)
	}
}

// successorURL addresses the skill that replaces a deprecated one, if it is here and readable.
func (s *site) successorURL(page *skillPage, canRead func(string) bool) string {
	successor, err := skill.ParseRequirement(page.Version.Deprecation.Use)
	if err != nil {
		return ""
	}

	wanted, here := s.lib.Locate(page.host(), page.Repository, successor)
	_, known := s.lib.Summary(wanted.Repository)
	if !here || !known || !canRead(wanted.Repository) {
		return ""
	}
	return skillURL(wanted.Repository)
}
