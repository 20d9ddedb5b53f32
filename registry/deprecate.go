package registry

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/skill"
)

// A deprecation is a note in the skill's repository. The catalog's entry repeats its annotations.
const (
	deprecationType = "application/vnd.shelf.deprecation.v1"
	deprecationTag  = "shelf-deprecated"

	deprecatedAnnotation = "shelf.deprecated"
	successorAnnotation  = "shelf.deprecated.use"
	whyAnnotation        = "shelf.deprecated.reason"
)

// A Deprecation is a publisher's advice to stop using a skill. It withdraws nothing.
type Deprecation struct {
	Deprecated bool   `json:"deprecated"`
	Use        string `json:"use,omitempty"` // the successor: a sibling's name, or host/namespace/name
	Reason     string `json:"reason,omitempty"`
}

// String completes a sentence that starts with "NAME is". It is empty if the skill is not deprecated.
func (d Deprecation) String() string {
	if !d.Deprecated {
		return ""
	}

	said := "deprecated"
	if d.Use != "" {
		said += ", use " + d.Use + " instead"
	}
	if d.Reason != "" {
		said += ": " + d.Reason
	}
	return said
}

// A DeprecationChange reports on [Client.Deprecate].
type DeprecationChange struct {
	Repository string `json:"repository"`
	Deprecation
	Changed  bool     `json:"changed"` // false if it was so already
	Warnings []string `json:"warnings,omitempty"`
}

// Deprecate sets the deprecation of the skill at location, which covers its later
// versions too. The zero Deprecation undoes it.
func (c *Client) Deprecate(ctx context.Context, location string, d Deprecation) (*DeprecationChange, error) {
	d.Reason = text.Line(d.Reason)
	if utf8.RuneCountInString(d.Reason) > maxReason {
		return nil, fault.Usage("a reason has at most %d characters", maxReason)
	}

	r, err := c.Repository(location)
	if err != nil {
		return nil, err
	}

	newest, err := r.newest(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.checkSuccessor(ctx, r, d.Use); err != nil {
		return nil, err
	}

	change := &DeprecationChange{Repository: r.location, Deprecation: d, Changed: newest.Deprecation != d}
	if change.Changed {
		note, err := newNote(deprecationType, d.addTo(map[string]string{}))
		if err != nil {
			return nil, err
		}
		if err := r.setNote(ctx, note, deprecationTag); err != nil {
			return nil, err
		}
	}

	if err := r.updateCatalog(ctx, nil); err != nil {
		change.Warnings = append(change.Warnings, r.catalogWarning(err))
	}
	return change, nil
}

// checkSuccessor keeps users from being sent to a skill that is missing, or deprecated too.
func (c *Client) checkSuccessor(ctx context.Context, r *Repository, use string) error {
	if use == "" {
		return nil
	}

	location := use
	if skill.SafeName(use) && !strings.Contains(use, "@") {
		location = strings.TrimSuffix(r.location, filepath.Base(r.location)) + RepositoryName(use)
	}

	successor, err := c.Repository(location)
	if err != nil || filepath.IsAbs(use) {
		return fault.Usage("%s cannot be a successor", address.Clean(use)).WithHint("give --use a skill's NAME, or HOST/NAMESPACE/NAME, without a version")
	}
	if successor.location == r.location {
		return fault.Usage("%s cannot succeed itself", use).WithHint("give --use another skill")
	}

	newest, err := successor.newest(ctx)
	if errors.Is(err, ErrNotFound) {
		return fault.New(fault.NotFound, "the successor %w", err).WithHint("publish it first")
	}
	if newest.Deprecation.Deprecated {
		return fault.Usage("the successor %s is itself %s", use, newest.Deprecation).WithHint("give --use a skill that is still kept up")
	}
	return err
}

// newest returns the highest version, yanked or not.
func (r *Repository) newest(ctx context.Context) (Version, error) {
	versions, err := r.Versions(ctx)
	if err != nil {
		return Version{}, err
	}
	if len(versions) == 0 {
		return Version{}, notFound("a version of " + r.location)
	}
	return versions[0], nil
}

// readDeprecation marks every version. It costs a request only where the tag exists.
func (r *Repository) readDeprecation(ctx context.Context, versions []Version, tags []string) error {
	if !slices.Contains(tags, deprecationTag) {
		return nil
	}

	fields, err := r.note(ctx, deprecationType, deprecationTag)
	if errors.Is(err, ErrNotFound) || isUnreadable(err) { // advice that cannot be read stops nothing
		return nil
	}

	for i := range versions {
		versions[i].Deprecation = parseDeprecation(fields)
	}
	return err
}

// addTo puts d among a note's fields, and returns them.
func (d Deprecation) addTo(fields map[string]string) map[string]string {
	if d.Deprecated {
		fields[deprecatedAnnotation] = "true"
		fields[successorAnnotation] = d.Use
		fields[whyAnnotation] = d.Reason
	}
	return fields
}

func parseDeprecation(fields map[string]string) Deprecation {
	if fields[deprecatedAnnotation] != "true" {
		return Deprecation{}
	}
	return Deprecation{Deprecated: true, Use: shortLine(fields[successorAnnotation]), Reason: shortLine(fields[whyAnnotation])}
}
